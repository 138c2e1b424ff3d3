import { basename } from "node:path";
import { type Context, Hono } from "hono";
import { MOST_FOUND } from "../domain/search/found.js";
import type { Project } from "../index.js";
import type { Overview, PlanContents, PlansInFolder, Preview } from "./api.js";
import { progressAfter } from "./job-progress.js";
import type { Jobs } from "./jobs.js";
import { inProject, type ServerOptions } from "./options.js";
import { bodyOf, correctionInput, jobRequest } from "./requests.js";

/** Each route is a library call. Those that change something go through `jobs`. */
export function apiRoutes(jobs: Jobs, options: ServerOptions): Hono {
  const answer = async (c: Context, ask: (project: Project) => Promise<object>) =>
    c.json(await inProject(options, ask));
  const { actor, apply = null } = options.steps;

  const overview = async ({ folder, plans, notices, settings }: Project): Promise<Overview> => ({
    folder: basename(folder),
    plans: await plans.listStored(),
    notices,
    unsettled: await plans.unsettled(),
    actor: { flag: typeof actor === "string" ? actor : null, setting: settings.get("actor").value },
    apply,
  });
  const inFolder = async ({ plans }: Project): Promise<PlansInFolder> =>
    Object.fromEntries(
      (await plans.list()).map(({ plan_id, applied, missing }) => [plan_id, { applied, missing }]),
    );
  const contents = async ({ plans }: Project, id: string): Promise<PlanContents> => ({
    decisions: (await plans.tree(id, { all: true })).decisions,
    revisions: await plans.log(id),
  });

  return new Hono()
    .get("/overview", (c) => answer(c, overview))
    .get("/in-folder", (c) => answer(c, inFolder))
    .get("/plans/:id", (c) => answer(c, (project) => contents(project, c.req.param("id"))))
    .get("/plans/:id/corrections", (c) =>
      answer(c, ({ corrections }) => corrections.list(c.req.param("id"))),
    )
    .get("/plans/:id/progress", (c) =>
      answer(c, ({ corrections }) => corrections.progress(c.req.param("id")).then(progressAfter)),
    )
    .get("/plans/:id/diff", (c) => {
      const { correction, decision } = c.req.query();
      return answer(c, ({ plans }) =>
        plans.readableDiff(c.req.param("id"), { correction, decision }),
      );
    })
    .get("/plans/:id/search", (c) => {
      const options = { plan_id: c.req.param("id"), all: true, limit: MOST_FOUND + 1 };
      return answer(c, ({ plans }) => plans.search(c.req.query("words") ?? "", options));
    })
    .get("/decisions/:id", (c) => {
      const limits = {
        mostGitMerges: c.req.query("whole") ? Infinity : 1,
        signal: c.req.raw.signal,
      };
      return answer(c, ({ plans }) => plans.explainWithin(c.req.param("id"), limits));
    })
    .post("/plans/:id/preview", async (c) => {
      const input = { ...(await bodyOf(c, correctionInput)), plan_id: c.req.param("id") };
      return answer(
        c,
        async ({ corrections }): Promise<Preview> => ({
          // Where markers are needed, the page's button says so, and asks for them.
          ...(await corrections.generateDryRunReport(input, { actor, markers: true })),
          check: await corrections.checkFor(input.plan_id, options.steps, c.req.query("retry")),
        }),
      );
    })
    .get("/job", (c) => c.json(jobs.current))
    .post("/job", async (c) => c.json(jobs.start(await bodyOf(c, jobRequest)), 202))
    .post("/job/stop", (c) => {
      jobs.stop();
      return c.json(jobs.current);
    })
    .post("/job/dismiss", (c) => {
      jobs.dismiss();
      return c.json(jobs.current);
    });
}
