/** Runs in the page, as source text: it can use nothing from outside itself. */

/** Why the code that is running now is running. */
export type Origin = {
  kind: "action" | "attention" | "background" | "unknown";
  /** The action that it belongs to. Once the next one begins, it is background. */
  epoch: number;
  /** The delay of the timer that is running, and how many timers led to it. */
  delay?: number;
  depth: number;
};

export type Tracer = {
  current(): Origin;
  /** Starts a new epoch, in which nothing has been done yet. */
  begin(): void;
  open(): void;
  /** Whether the action has started. */
  isOpen(): boolean;
  /** The action's unfinished work: when each timer is due, and how many requests are out. */
  pending(): { timers: number[]; requests: number };
  /** Hears events on their way down, ahead of the page's own listeners. */
  on(types: string, listener: (event: Event) => void): void;
  /** Runs `before` ahead of each call of a method or setter. */
  spy(owner: object | undefined, names: string[], before: (self: never, args: unknown[]) => void): void;
};

/** Follows each task back to what started it, through timers, requests and messages. `flush` is called between tasks. */
export function traceCauses(flush: () => void): Tracer {
  type Callable = (...args: unknown[]) => unknown;
  const timers = new Map<unknown, number>();
  const requests = new Set<unknown>();
  const startTimer = setTimeout.bind(window);
  let epoch = 0;
  // A document that is still loading is itself the result of an action.
  let isOpen = document.readyState === "loading";
  let hasSent = false;
  let running: Origin | undefined;
  let input: Event | undefined;

  const fresh = (kind: Origin["kind"]): Origin => ({ kind, epoch, depth: 0 });
  const aged = (origin: Origin): Origin => (origin.epoch === epoch ? origin : { ...origin, kind: "background" });
  const current = () => (running ? aged(running) : fresh("unknown"));
  const inherited = () => (current().kind === "unknown" && !isOpen ? fresh("background") : current());
  const isAwaited = ({ kind }: Origin) => isOpen && kind !== "background";

  /** An origin holds to the end of its task, so that it covers the promises that the task settles. */
  function enter(origin: Origin): void {
    flush();
    const entered = { ...origin };
    running = entered;
    const leave = () => {
      if (running !== entered) return;
      flush();
      running = undefined;
    };
    const { scheduler } = window as { scheduler?: { postTask(task: () => void, options: object): unknown } };
    if (scheduler) scheduler.postTask(leave, { priority: "user-blocking" });
    else startTimer(leave);
  }

  function wrap(
    owner: object | undefined,
    name: string,
    call: (real: Callable, self: never, args: unknown[]) => unknown,
  ) {
    const descriptor = owner && Object.getOwnPropertyDescriptor(owner, name);
    const part = descriptor?.set ? "set" : "value";
    if (!owner || typeof descriptor?.[part] !== "function") return;
    const apply = (real: Callable, self: unknown, args: unknown[]) => call(real.bind(self), self as never, args);
    Object.defineProperty(owner, name, { ...descriptor, [part]: new Proxy(descriptor[part], { apply }) });
  }

  const spy: Tracer["spy"] = (owner, names, before) => {
    for (const name of names) {
      wrap(owner, name, (real, self, args) => {
        before(self, args);
        return real(...args);
      });
    }
  };

  for (const name of ["setTimeout", "setInterval", "requestAnimationFrame", "requestIdleCallback"]) {
    wrap(window, name, (real, _self, [callback, ...rest]) => {
      if (typeof callback !== "function") return real(callback, ...rest);
      const parent = inherited();
      const delay = Number(rest[0]) || 0;
      const origin = { ...parent, delay, depth: parent.depth + (name === "setInterval" ? 2 : 1) };
      const id = real(
        function (this: unknown, ...args: unknown[]) {
          if (name.startsWith("set")) timers.delete(id);
          enter(origin);
          return callback.apply(this, args);
        },
        ...rest,
      );
      // A long chain of timers is a loop, which will never be done.
      if (name.startsWith("set") && isAwaited(origin) && origin.depth < 5) timers.set(id, performance.now() + delay);
      return id;
    });
  }
  spy(window, ["clearTimeout", "clearInterval"], (_self, [id]) => timers.delete(id));

  function follow(real: Callable, _self: unknown, args: unknown[]): unknown {
    const origin = { ...inherited(), delay: undefined };
    const promise = real(...args) as Promise<unknown>;
    if (isAwaited(origin)) requests.add(promise);
    hasSent ||= isAwaited(origin);
    return promise.finally(() => {
      requests.delete(promise);
      enter(origin);
    });
  }
  wrap(window, "fetch", follow);
  for (const name of ["json", "text", "blob", "arrayBuffer"]) wrap(Response.prototype, name, follow);
  wrap(ReadableStreamDefaultReader.prototype, "read", follow);

  spy(XMLHttpRequest.prototype, ["send"], (request: XMLHttpRequest) => {
    const origin = { ...inherited(), delay: undefined };
    if (isAwaited(origin)) requests.add(request);
    hasSent ||= isAwaited(origin);
    request.addEventListener("readystatechange", () => enter(origin), true);
    request.addEventListener("loadend", () => requests.delete(request));
  });

  function onConstruct<T>(name: string, prepare: (made: T) => void): void {
    const construct = (real: new () => object, args: unknown[], target: new () => object) => {
      const made = Reflect.construct(real, args, target);
      prepare(made as T);
      return made;
    };
    Reflect.set(window, name, new Proxy(Reflect.get(window, name), { construct }));
  }

  // What a server or a worker sends can be an answer only if the action asked it something.
  const onSend = () => {
    hasSent ||= current().kind === "action";
  };
  spy(WebSocket.prototype, ["send"], onSend);
  spy(Worker.prototype, ["postMessage"], onSend);
  for (const name of ["WebSocket", "EventSource", "Worker"]) {
    onConstruct(name, (source: EventTarget) => {
      onSend();
      source.addEventListener("message", () => enter(fresh(hasSent ? "unknown" : "background")));
    });
  }

  // React, among others, schedules its rendering through a message channel.
  const posted = new WeakMap<MessagePort, Origin>();
  spy(MessagePort.prototype, ["postMessage"], (port: MessagePort) => posted.set(port, inherited()));
  onConstruct("MessageChannel", ({ port1, port2 }: MessageChannel) => {
    port1.addEventListener("message", () => enter(posted.get(port2) ?? current()));
    port2.addEventListener("message", () => enter(posted.get(port1) ?? current()));
  });

  const listeners: [string, (event: Event) => void][] = [];
  function arm(): void {
    for (const [type, listener] of listeners) addEventListener(type, listener, { capture: true, passive: true });
  }
  // `document.open`, and so Playwright's `setContent`, removes every listener but keeps the window.
  new MutationObserver(arm).observe(document, { childList: true });
  const on: Tracer["on"] = (types, listener) => {
    for (const type of types.split(" ")) listeners.push([type, listener]);
    arm();
  };

  function listen(types: string, listener: (event: Event) => void): void {
    // An event that a script dispatches is part of whatever that script is doing.
    on(types, (event) => (event.isTrusted || !running) && listener(event));
  }
  listen(
    "pointerdown mousedown pointerup mouseup click dblclick keydown keyup beforeinput input change wheel drop",
    (event) => {
      if (!event.isTrusted && event.type !== "click" && !isOpen) return;
      isOpen = true;
      enter(fresh("action"));
      input = event;
    },
  );
  listen("pointerover pointerout mouseover mouseout pointermove mousemove", (event) => {
    enter(fresh((event as MouseEvent).buttons ? "action" : "attention"));
  });
  listen("animationiteration timeupdate", () => enter(fresh("background")));
  listen("focus blur", () => {
    const isFromPress = input?.type === "mousedown" && input.eventPhase === Event.NONE && running?.depth === 0;
    if (isFromPress) enter(fresh("attention"));
  });

  return {
    current,
    on,
    spy,
    begin() {
      flush();
      arm();
      epoch++;
      isOpen = hasSent = false;
      timers.clear();
      requests.clear();
    },
    open() {
      flush();
      isOpen = true;
    },
    isOpen: () => isOpen,
    pending: () => ({ timers: [...timers.values()], requests: requests.size }),
  };
}
