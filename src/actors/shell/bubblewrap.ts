// Confines a command on Linux, by mounting only what it may see.
import { readdirSync } from "node:fs";
import { isInside } from "../../system/paths.js";
import type { Sandbox, View } from "./sandbox.js";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];

/** Not all of /etc: it holds host keys, password hashes and the tokens of package registries. */
const IN_ETC =
  /^(alternatives|ld\.so\..*|passwd|group|nsswitch\.conf|hosts|resolv\.conf|localtime|os-release|protocols|services|mime\.types|fonts|ca-certificates|crypto-policies|(java|python|perl|php).*)$/;
const CERTIFICATES = [
  "/etc/ssl/certs",
  "/etc/ssl/cert.pem",
  "/etc/ssl/openssl.cnf",
  "/etc/pki/ca-trust",
  "/etc/pki/tls/certs",
];

export const bubblewrap: Sandbox = {
  name: "bubblewrap",
  program: "bwrap",
  ifMissing: "Install it (`apt install bubblewrap`, `dnf install bubblewrap`)",
  ifBroken: "Allow it to make user namespaces",
  confine: (program, view, checkout, env) => ({
    env,
    prefix: [
      [program, "--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session"],
      view.network ? ["--share-net"] : [],
      ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--setenv", "TMPDIR", "/tmp"],
      ...mountsFor(view),
      ["--bind", checkout, checkout, "--chdir", checkout],
      // Else a write outside the checkout would seem to work, and then be lost.
      ["--remount-ro", "/", "--"],
    ].flat(),
  }),
};

/** Outer folders come first, so that the rule nearest to a path is the one that counts. */
function mountsFor({ toolchains, home, project }: View): string[][] {
  const settings = readdirSync("/etc").filter((name) => IN_ETC.test(name));
  const system = [...SYSTEM, ...CERTIFICATES, ...settings.map((name) => `/etc/${name}`)];
  const wanted = [...new Set([...system, ...toolchains])];

  // An empty home folder gives programs a place for their caches.
  const emptied = home === null ? [] : [home];
  if (wanted.some((path) => isInside(path, project))) emptied.push(project);

  // A mount inside another is not needed, and fails if it lands on a symlink.
  const shows = (outer: string, path: string) =>
    outer !== path &&
    isInside(outer, path) &&
    !emptied.some((hidden) => isInside(outer, hidden) && isInside(hidden, path));
  const readable = wanted.filter((path) => !wanted.some((outer) => shows(outer, path)));

  return [
    ...readable.map((path) => ({ path, mount: ["--ro-bind-try", path, path] })),
    ...emptied.map((path) => ({ path, mount: ["--tmpfs", path] })),
  ]
    .sort((a, b) => a.path.length - b.path.length)
    .map(({ mount }) => mount);
}
