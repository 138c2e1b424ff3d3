import { createHash, timingSafeEqual } from "node:crypto";
import type { Context, MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";
import type { ClientErrorStatusCode } from "hono/utils/http-status";
import type { Failure } from "./api.js";

const MAX_BODY_BYTES = 1024 * 1024;
const REOPEN = "Open the address that `agents ui` printed.";

/** What every request must pass, in order. The server can run code, so no route is exempt. */
export function accessChecks(token: string, port: number): MiddlewareHandler[] {
  const hosts = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${port}`).host);
  return [
    secureHeaders({
      contentSecurityPolicy: {
        defaultSrc: ["'none'"],
        scriptSrc: ["'self'"],
        styleSrc: ["'self'"],
        imgSrc: ["'self'"],
        connectSrc: ["'self'"],
        baseUri: ["'none'"],
        formAction: ["'none'"],
        frameAncestors: ["'none'"],
        requireTrustedTypesFor: ["'script'"],
      },
      referrerPolicy: "no-referrer",
      xFrameOptions: "DENY",
      strictTransportSecurity: false,
    }),
    async (c, next) => {
      c.header("Cache-Control", "no-store");
      const { host = "", origin, authorization } = c.req.header();
      // A site that points its own name at this machine still sends that name.
      if (!hosts.includes(host)) return refuse(c, 403, "The request names another host.");
      if (origin !== undefined && origin !== `http://${host}`) {
        return refuse(c, 403, "The request comes from another site.");
      }
      // No cookie is used, since a browser would send it to every port of this machine.
      const given = isApi(c) ? authorization?.replace(/^Bearer /, "") : c.req.query("token");
      if (!isSame(given ?? "", token)) {
        return refuse(c, 401, "The token is missing, or is from an earlier start of the server.");
      }
      return next();
    },
    capBody,
  ];
}

/** Node reads no more than the stated length, so a body is refused before any of it is held. */
const capBody: MiddlewareHandler = async (c, next) => {
  if (c.req.header("transfer-encoding") !== undefined) {
    return refuse(c, 411, "The request does not state its length.", "Send a Content-Length.");
  }
  if (Number(c.req.header("content-length") ?? 0) > MAX_BODY_BYTES) {
    return refuse(c, 413, "The request is larger than 1 MiB.", "Send less text.");
  }
  return next();
};

const isApi = (c: Context) => c.req.path.startsWith("/api/");

/** Digests are of one length, so the time taken tells nothing of the token. */
function isSame(given: string, token: string): boolean {
  const digest = (text: string) => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(token));
}

export function refuse(
  c: Context,
  status: ClientErrorStatusCode,
  message: string,
  hint = REOPEN,
): Response {
  const error: Failure = { code: "usage", message, hint, conflicts: [] };
  return isApi(c) ? c.json({ error }, status) : c.text(`${message} ${hint}\n`, status);
}
