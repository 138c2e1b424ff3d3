// Loaded before a side's program. It counts the requests that a model's server accepted, and
// writes the count to file descriptor 3, so that both sides are counted alike for every vendor.
import { subscribe } from "node:diagnostics_channel";
import { writeSync } from "node:fs";

let calls = 0;
subscribe("undici:request:headers", ({ response }) => {
  if (response.statusCode === 200) calls += 1;
});
process.on("exit", () => writeSync(3, String(calls)));
