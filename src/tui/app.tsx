/** The Ink components. They hold no logic: each draws what a view function returns. */
import { Box, type Instance, render, Text, useInput, useStdout } from "ink";
import { useEffect, useLayoutEffect, useState, useSyncExternalStore } from "react";
import type { Session } from "./session.ts";
import type { State } from "./state/state.ts";
import { styled } from "./terminal/ansi.ts";
import { createDecoder } from "./terminal/input.ts";
import type { Screen } from "./terminal/screen.ts";
import { footer } from "./views/footer.ts";
import { frame } from "./views/frame.ts";

type Props = { state: State; screen: Screen };

/**
 * Everything above the footer. As `<Text>`, Ink would composite every cell on every key, which alone takes longer than
 * a frame may (bench/tui.ts measures it), and would cache every row forever. So it is handed the rows that changed.
 */
function Body({ state, screen }: Props) {
  const { write } = useStdout();
  useLayoutEffect(() => {
    const changes = screen.changesFor(frame(state, Date.now()));
    if (changes) write(changes);
  }, [state, screen, write]);
  return null;
}

function Footer({ state, screen }: Props) {
  const { left, right } = footer(state);
  return (
    <Box height={1} paddingX={1} justifyContent="space-between">
      <Text wrap="truncate">{styled(left, screen.palette)}</Text>
      <Text wrap="truncate">{styled(right, screen.palette)}</Text>
    </Box>
  );
}

function App({ session, screen }: { session: Session; screen: Screen }) {
  const state = useSyncExternalStore(session.subscribe, session.state);
  const [decode] = useState(createDecoder);
  const isLoading = state.view?.isLoading;
  useEffect(() => {
    if (isLoading) void session.apply(({ view }) => ({ view: view && { ...view, isLoading: false } }));
  }, [isLoading, session]);
  useInput((input, key) => decode(input, key).forEach(session.press));
  return (
    <>
      <Body state={state} screen={screen} />
      <Footer state={state} screen={screen} />
    </>
  );
}

export function mount(session: Session, screen: Screen): Instance {
  return render(<App session={session} screen={screen} />, {
    stdin: screen.keyboard,
    exitOnCtrlC: false,
    isScreenReaderEnabled: false,
    maxFps: 1000,
  });
}
