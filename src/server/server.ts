import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { asRegraftError, categoryOf, messageOf, ValueError } from "../domain/errors.js";
import { accessChecks, refuse } from "./access.js";
import { failureOf } from "./failure.js";
import { Jobs } from "./jobs.js";
import type { ServerOptions } from "./options.js";
import { apiRoutes } from "./routes.js";

const LOOPBACK = "127.0.0.1";
const STATUS = { input: 400, conflict: 409, failure: 500, interrupt: 500 } as const;

const PAGE_FILES = [
  ["/", "index.html", "text/html"],
  ["/main.js", "main.js", "text/javascript"],
  ["/main.css", "main.css", "text/css"],
  ["/icon.svg", "icon.svg", "image/svg+xml"],
] as const;

export interface Serving {
  /** With the token. */
  readonly url: string;
  /** Whether work is under way. */
  isBusy(): boolean;
  /** Stops that work in good order, and then the server. */
  close(): Promise<void>;
}

/** Serves the page on loopback. It resolves once requests are answered. */
export async function serve(options: ServerOptions): Promise<Serving> {
  const token = randomBytes(24).toString("base64url");
  const page = pageRoutes(options.assets, token);
  const jobs = new Jobs(options);
  const server = createServer();
  const port = await listen(server, options.port);

  const app = new Hono()
    .use(...accessChecks(token, port))
    .route("/api", apiRoutes(jobs, options))
    .route("/", page)
    .notFound((c) => refuse(c, 404, `There is nothing at ${c.req.path}.`))
    .onError((thrown, c) => {
      const error = failureOf(thrown, options);
      return c.json({ error }, STATUS[categoryOf(asRegraftError(thrown).code)]);
    });
  // The model clients of this process must keep Node's own Request and Response.
  server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));

  return {
    url: `http://${LOOPBACK}:${port}/?token=${token}`,
    isBusy: () => jobs.isBusy,
    async close() {
      await jobs.close();
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}

async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (cause) {
    throw new ValueError(`Port ${port} cannot be used: ${messageOf(cause)}.`, {
      hint: "Name another with --port, or leave that out to get a free one.",
      cause,
    });
  }
  return (server.address() as AddressInfo).port;
}

/** The built page. Its files are read once, so no request ever names a path on disk. */
function pageRoutes(assets: string, token: string): Hono {
  const routes = new Hono();
  for (const [path, file, type] of PAGE_FILES) {
    const text = readFileSync(join(assets, file), "utf8");
    const body = path === "/" ? text.replaceAll("{token}", token) : text;
    routes.get(path, (c) => c.body(body, 200, { "Content-Type": `${type}; charset=utf-8` }));
  }
  return routes;
}
