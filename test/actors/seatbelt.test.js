// What Regraft hands to `sandbox-exec`. A stand-in notes its arguments and runs the command with
// no confinement, so these tests do not show that macOS accepts or enforces the profile.
import { chmodSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openShell } from "../../src/actors/shell/shell.js";
import { isInside } from "../../src/system/paths.js";
import { makeFolder, readFiles, writeFiles } from "../support/folder.js";

const STAND_IN = `#!/bin/sh
printf '%s\\0' "$@" >"$0.arguments"
while [ "$1" != -- ]; do shift; done
shift
exec "$@"
`;

async function onMac({ shell: mode = "confined", name = "me" } = {}) {
  const { platform } = process;
  Object.defineProperty(process, "platform", { value: "darwin" });
  onTestFinished(() => Object.defineProperty(process, "platform", { value: platform }));

  const [top, bin] = [makeFolder(), makeFolder({ "sandbox-exec": STAND_IN })];
  chmodSync(join(bin, "sandbox-exec"), 0o755);
  const real = join(top, "private", name);
  writeFiles(real, {
    ".ssh/id": "secret",
    ".cargo/bin/tool": "",
    ".cargo/credentials.toml": "secret",
    ".cargo/registry/crate": "crate\n",
    ".rustup/toolchains/stable/bin/rustc": "",
    "project/.env": "secret",
    "cache/checkout/a.txt": "a",
  });
  // As with /var and /tmp on a Mac, the folders are known by a link.
  symlinkSync(join(top, "private"), join(top, "var"));
  const home = join(top, "var", name);
  const checkout = join(home, "cache/checkout");
  const tools = [".cargo/bin", ".rustup/toolchains/stable/bin"].map((path) => join(home, path));
  const env = {
    HOME: home,
    PATH: [bin, ...tools, process.env.PATH].join(":"),
    CARGO_HOME: join(home, ".cargo"),
    GOPATH: `${home}/go:/opt/go`,
    SOME_KEY: "secret",
  };
  const { shell } = await openShell(
    { env, projectDir: join(home, "project"), shell: mode },
    checkout,
  );
  const run = (command, signal, ms = 60_000) => shell.run(command, checkout, ms, signal);
  return {
    ...{ real, env, checkout, run },
    async output(command) {
      const { code, stdout } = await run(command);
      expect(code, String(stdout)).toBe(0);
      return String(stdout).trim();
    },
    /** That of the last command. */
    profile() {
      const words = readFileSync(join(bin, "sandbox-exec.arguments"), "utf8").split("\0");
      expect(words[0]).toBe("-p");
      const pairs = words
        .slice(2, words.indexOf("--"))
        .map((it) => /^-D(\w+)=(.*)$/s.exec(it).slice(1));
      return { text: words[1], rules: parse(words[1]), parameters: Object.fromEntries(pairs) };
    },
  };
}

/** Gives nested lists, and fails on brackets that do not pair up. */
function parse(text) {
  const open = [[]];
  for (const [token] of text.matchAll(/#?"[^"]*"|[()]|[^\s()]+/g)) {
    if (token === "(") open.push([]);
    else if (token === ")") open.at(-2).push(open.pop());
    else open.at(-1).push(token.replace(/^"(.*)"$/, "$1"));
  }
  expect(open).toHaveLength(1);
  return open[0];
}

/** What the last rule that matches a regular file says. */
function allows({ rules, parameters }, operation, path) {
  const matches = ([kind, value]) =>
    kind === "subpath"
      ? isInside(Array.isArray(value) ? parameters[value[1]] : value, path)
      : kind === "literal" && value === path;
  const last = rules.findLast((rule) => {
    const filters = rule.filter(Array.isArray);
    return rule.includes(operation) && (filters.length === 0 || filters.some(matches));
  });
  return last?.[0] === "allow";
}

const filtersOf = ({ rules }, operation) =>
  rules.filter((rule) => rule.includes(operation)).flatMap((rule) => rule.filter(Array.isArray));

test("the profile opens the checkout, the private folders and toolchains, by their real paths", async () => {
  const mac = await onMac();
  const [home, temporary] = (await mac.output('echo "$HOME"; echo "$TMPDIR"')).split("\n");
  const profile = mac.profile();
  expect(profile.rules.slice(0, 2)).toEqual([
    ["version", "1"],
    ["deny", "default"],
  ]);

  const access = (path) =>
    ["file-read-metadata", "file-read-data", "file-write*"].map((it) => allows(profile, it, path));
  for (const path of [
    join(mac.real, "cache/checkout/a.txt"),
    `${home}/a`,
    `${temporary}/a`,
    "/dev/null",
  ])
    expect(access(path), path).toEqual([true, true, true]);
  for (const path of [
    join(mac.real, ".cargo/bin/tool"),
    join(mac.real, ".cargo/registry/crate"),
    "/usr/bin/git",
  ])
    expect(access(path), path).toEqual([true, true, false]);
  const secrets = [".ssh/id", ".cargo/credentials.toml", "project/.env"];
  for (const path of [...secrets.map((it) => join(mac.real, it)), "/tmp/other", "/dev/ttys001"])
    expect(access(path), path).toEqual([false, false, false]);
});

test("a path is a parameter, whatever is in it", async () => {
  const name = 'a")) (allow default) ;\\\n=$b';
  const [plain, odd] = [(await onMac()).profile(), (await onMac({ name })).profile()];
  expect(odd.text).not.toContain("allow default");
  expect(odd.rules).toHaveLength(plain.rules.length);
  expect(Object.values(odd.parameters).some((path) => path.endsWith(name))).toBe(true);
  const used = new Set(odd.text.match(/(?<=\(param ")\w+/g));
  expect(used).toEqual(new Set(Object.keys(odd.parameters)));
});

test("only loopback and the command's own sockets are open, unless the network is allowed", async () => {
  const confined = (await onMac()).profile();
  const own = ["remote", "unix-socket", ["subpath", ["param", expect.any(String)]]];
  expect(filtersOf(confined, "network-outbound")).toEqual([
    ["remote", "ip", "localhost:*"],
    own,
    own,
  ]);
  expect(filtersOf(confined, "network-inbound")).toEqual([["local", "ip", "localhost:*"]]);
  expect(confined.text).not.toMatch(/mDNSResponder|trustd|SecurityServer|network\*/);

  const network = (await onMac({ shell: "network" })).profile();
  expect(filtersOf(network, "network-outbound")).toContainEqual(["remote", "ip", "*:*"]);
  expect(network.text).toContain("mDNSResponder");
});

test("the private home has the toolchains and no secrets, and the variables lead there", async () => {
  const mac = await onMac();
  const env = JSON.parse(await mac.output("node -p 'JSON.stringify(process.env)'"));
  expect(env).toMatchObject({
    PATH: mac.env.PATH,
    CARGO_HOME: join(env.HOME, ".cargo"),
    GOPATH: `${env.HOME}/go:/opt/go`,
    xcrun_db: join(env.TMPDIR, "xcrun_db"),
  });
  expect(env).not.toHaveProperty("SOME_KEY");
  expect(env.TMPDIR.length).toBeLessThan(40);
  expect((await mac.output("cd; find -L . -type f | sort")).split("\n")).toEqual([
    "./.cargo/bin/tool",
    "./.cargo/registry/crate",
    "./.rustup/toolchains/stable/bin/rustc",
  ]);
});

test("git and npm write their settings in the private home, which the next command does not get", async () => {
  const mac = await onMac();
  const before = readFiles(mac.real);
  const set = "git config --global user.name Me && npm config set fund false && ls -A ~";
  expect((await mac.output(set)).split("\n")).toEqual(
    expect.arrayContaining([".gitconfig", ".npmrc"]),
  );
  expect(await mac.output("ls -A ~")).toBe(".cargo\n.rustup");
  expect(readFiles(mac.real)).toEqual(before);
});

test.each(["ends", "fails", "writes too much", "is interrupted"])(
  "the private folders are deleted when a command %s, and the toolchains stay",
  async (how) => {
    const mac = await onMac();
    const noted = join(mac.checkout, "home");
    const start =
      'mkdir -p ~/go/mod; touch ~/go/mod/a; chmod -R a-w ~/go; printf %s "$HOME" >h; mv h home';
    const end = { ends: "true", fails: "false", "writes too much": "yes" }[how] ?? "sleep 600";
    const stop = new AbortController();
    const running = mac.run(`${start}; ${end}`, stop.signal);
    if (how === "is interrupted") {
      await vi.waitUntil(() => existsSync(noted), 20_000);
      stop.abort();
      await expect(running).rejects.toMatchObject({ code: "interrupted" });
    } else await running;

    expect(existsSync(dirname(readFileSync(noted, "utf8")))).toBe(false);
    expect(readFileSync(join(mac.real, ".cargo/registry/crate"), "utf8")).toBe("crate\n");
  },
);
