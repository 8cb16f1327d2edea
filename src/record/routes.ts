/** Which variables point clients at the proxy, and where each one's requests really go. */
import { UserError } from "../trace/errors.ts";

type Provider = {
  name: string;
  origin: string;
  /** The start of every path of its API. */
  version: string;
  /** Each variable that its clients read, and whether they expect the version to be part of it. */
  variables: Record<string, "root" | "versioned">;
};

const PROVIDERS: Provider[] = [
  {
    name: "gemini",
    origin: "https://generativelanguage.googleapis.com",
    version: "/v1beta",
    variables: { GOOGLE_GEMINI_BASE_URL: "root", GEMINI_API_BASE: "versioned" },
  },
  {
    name: "groq",
    origin: "https://api.groq.com",
    version: "/openai/v1",
    variables: { GROQ_BASE_URL: "root", GROQ_API_BASE: "versioned" },
  },
  {
    name: "openai",
    origin: "https://api.openai.com",
    version: "/v1",
    variables: { OPENAI_BASE_URL: "versioned", OPENAI_API_BASE: "versioned" },
  },
  {
    name: "anthropic",
    origin: "https://api.anthropic.com",
    version: "/v1",
    variables: { ANTHROPIC_BASE_URL: "root", ANTHROPIC_API_BASE: "root" },
  },
];

/** Each variable has a route of its own, since two for one provider may name different servers. */
export type Route = {
  variable: string;
  provider: string;
  version: string;
  /** The first segment of the proxy's paths for it. */
  prefix: string;
  /** What follows the prefix in the variable's value: the version, or nothing. */
  suffix: string;
  /** What the variable would mean without the proxy. */
  upstream: URL;
};

const CALL_WITHOUT_VERSION = /^\/(?:messages|responses|chat\/completions|models\/[^/]+:\w+)$/;

export function routesFrom(env: NodeJS.ProcessEnv): Route[] {
  return PROVIDERS.flatMap(({ name, origin, version, variables }) => {
    const settings = Object.entries(variables).map(([variable, kind]) => ({
      variable,
      suffix: kind === "versioned" ? version : "",
      url: baseUrl(variable, env[variable]),
    }));
    // Someone who has set one variable of a provider would not want the other to lead to the public service.
    const given = settings.find(({ url }) => url);
    return settings.map(({ variable, suffix, url }, position) => {
      const fallback = new URL(given?.url ?? origin);
      if (given?.suffix !== suffix) fallback.pathname = withoutEnd(pathOf(fallback), version) + suffix;
      const prefix = position === 0 ? `/${name}` : `/${name}-base`;
      return { variable, provider: name, version, prefix, suffix, upstream: url ?? fallback };
    });
  });
}

function baseUrl(variable: string, value: string | undefined): URL | undefined {
  if (!value?.trim()) return undefined;
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new UserError(
    `${variable} is not an http or https address, so there is nowhere to forward to.`,
    "Give it a value such as http://localhost:11434/v1, or unset it.",
  );
}

/** The variables that send a client's requests to the proxy at `url`. */
export function variablesFor(url: string, routes: Route[]): Record<string, string> {
  return Object.fromEntries(routes.map(({ variable, prefix, suffix }) => [variable, url + prefix + suffix]));
}

/** `target` is a request's path and query. Gives its route, and what is left of it after the prefix. */
export function findRoute(routes: Route[], target: string): { route: Route; rest: string } | undefined {
  const prefix = /^\/[^/?]*/.exec(target)?.[0];
  const route = routes.find((candidate) => candidate.prefix === prefix);
  return route && { route, rest: target.slice(route.prefix.length) };
}

/**
 * The path and query that the client would have asked its upstream for. Clients disagree on whether
 * some variables include the version, so a doubled or missing one is mended.
 */
export function upstreamTarget({ upstream, suffix, version }: Route, rest: string): string {
  const [, asked = "", query] = /^([^?]*)(?:\?(.*))?$/s.exec(rest) ?? [];
  const keptSuffix = suffix !== "" && `${asked}/`.startsWith(`${suffix}/`);
  const base = pathOf(upstream);
  const joined = keptSuffix ? base + asked.slice(suffix.length) : withoutEnd(base, suffix) + asked;
  const path =
    !keptSuffix && CALL_WITHOUT_VERSION.test(joined)
      ? version + joined
      : joined.replace(`${version}${version}/`, `${version}/`);
  const queries = [upstream.search.slice(1), query].filter(Boolean);
  return (path || "/") + (queries.length > 0 ? `?${queries.join("&")}` : "");
}

function pathOf(url: URL): string {
  return url.pathname.replace(/\/+$/, "");
}

function withoutEnd(path: string, end: string): string {
  return path.endsWith(end) ? path.slice(0, path.length - end.length) : path;
}
