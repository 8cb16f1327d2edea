/** Which variables point clients at the proxy, and where each one's requests really go. */
import type { IncomingHttpHeaders } from "node:http";
import { UserError } from "../trace/errors.ts";
import { isLoopback } from "./gate.ts";

type Provider = {
  name: string;
  origin: string;
  /** The start of every path of its API. */
  version: string;
  /** Each variable that its clients read, its official one first, and whether they expect the version in it. */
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

/** These services have an address for each account or region, so they are recorded only where a variable gives it. */
const PRIVATE_ADDRESSES = [
  { variable: "AZURE_OPENAI_ENDPOINT", provider: "azure", prefix: "/azure" },
  { variable: "AZURE_API_BASE", provider: "azure", prefix: "/azure-base" },
  { variable: "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", provider: "bedrock", prefix: "/bedrock" },
  { variable: "AWS_BEDROCK_RUNTIME_ENDPOINT", provider: "bedrock", prefix: "/bedrock-base" },
];

/** Each variable has a route of its own, since two for one provider may name different servers. */
export type Route = {
  /** Absent for an agent that is given the address in another way. */
  variable?: string;
  provider: string;
  version: string;
  /** The first segment of the proxy's paths for it. */
  prefix: string;
  /** What follows the prefix in the variable's value: the version, or nothing. */
  suffix: string;
  /** What the variable would mean without the proxy. */
  upstream: URL;
  /** Nobody named the upstream: it is the provider's public service. */
  isAssumed?: boolean;
  /** For a client that picks its server by how it is signed in. */
  upstreamFor?(headers: IncomingHttpHeaders): URL | undefined;
};

const CALL_WITHOUT_VERSION = /^\/(?:messages|responses|chat\/completions|models\/[^/]+:\w+)$/;

export function routesFrom(env: NodeJS.ProcessEnv): Route[] {
  const privateRoutes = PRIVATE_ADDRESSES.flatMap((service) => {
    const upstream = baseUrl(service.variable, env[service.variable]);
    return upstream ? [{ ...service, version: "", suffix: "", upstream }] : [];
  });
  return [...PROVIDERS.flatMap((provider) => routesOf(provider, env)), ...privateRoutes];
}

function routesOf({ name, origin, version, variables }: Provider, env: NodeJS.ProcessEnv): Route[] {
  const settings = Object.entries(variables).map(([variable, kind]) => ({
    variable,
    suffix: kind === "versioned" ? version : "",
    url: baseUrl(variable, env[variable]),
  }));
  const given = settings.find(({ url }) => url);
  return settings.flatMap(({ variable, suffix, url }, position) => {
    // With one variable set, some clients go to its server and some to the public one. No upstream would be right
    // for the other variable, so it stays unset, unless it can follow the official one to a server on this machine.
    if (given?.url && !url && (position === 0 || !isLoopback(given.url.host))) return [];
    const fallback = new URL(given?.url ?? origin);
    if (given?.suffix !== suffix) fallback.pathname = withoutEnd(pathOf(fallback), version) + suffix;
    const prefix = position === 0 ? `/${name}` : `/${name}-base`;
    return [{ variable, provider: name, version, prefix, suffix, upstream: url ?? fallback, isAssumed: !given }];
  });
}

export function baseUrl(variable: string, value: string | undefined): URL | undefined {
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
  return Object.fromEntries(
    routes.flatMap(({ variable, prefix, suffix }) => (variable ? [[variable, url + prefix + suffix]] : [])),
  );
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
