/** Finds the credentials of a request. Headers are never stored, but a provider's error may quote one back. */
import { REDACTED } from "../trace/redact.ts";

const CREDENTIAL_HEADER = /authorization|(?:^|[-_])(?:auth|(?:api)?key|token|secret|password)$/i;
const NOT_A_CREDENTIAL = /idempotency|websocket/i;
const CREDENTIAL_PARAMETER = /key|token|secret|passw|auth|credential|signature|^(?:sig|code)$/i;

// Anything shorter is a placeholder such as "ollama", and removing it would shred ordinary text.
const SHORTEST_SECRET = 8;

/** The path as it may be stored, and the secrets of its query and of the headers. */
export function separateCredentials(
  target: string,
  headers: Iterable<[string, string]>,
): { path: string; secrets: string[] } {
  const secrets: string[] = [];
  for (const [name, value] of headers) {
    if (CREDENTIAL_HEADER.test(name) && !NOT_A_CREDENTIAL.test(name)) secrets.push(value.replace(/^\w+ +/, ""));
  }
  const path = target.replace(/(?<=[?&])([^=&]+)=([^&]+)/g, (parameter, name: string) => {
    if (!CREDENTIAL_PARAMETER.test(name)) return parameter;
    secrets.push(...new URLSearchParams(parameter).values());
    return `${name}=${REDACTED}`;
  });
  return { path, secrets: secrets.filter((secret) => secret.length >= SHORTEST_SECRET) };
}
