// The rules that `sandbox-exec` enforces. The user's paths are parameters, and never rule text.
import { realpathSync } from "node:fs";
import { unlessMissing } from "../../system/errno.js";
import type { View } from "./sandbox.js";

const SYSTEM = [
  "/usr",
  "/bin",
  "/sbin",
  "/System/Library",
  "/System/Cryptexes",
  "/System/Volumes/Preboot/Cryptexes",
  "/Library/Apple",
  "/Library/Developer",
  "/Library/Frameworks",
  "/Library/Java",
  // Xcode's tools read here whether the licence was accepted.
  "/Library/Preferences/com.apple.dt.Xcode.plist",
  "/Applications/Xcode.app",
  "/private/etc",
  "/private/var/db/timezone",
  "/private/var/select",
  "/nix/store",
];

/** A rule that names an operation outranks a wildcard, so all rules on reading name the same ones. */
const READ = "file-read* file-read-data file-read-metadata";

const PROCESSES = `
(allow process-exec process-fork ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.PowerManagement.control"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))`;

/** Facts about the machine. Not all of `kern`, which has the environment of other processes. */
const SYSCTLS = `
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.")
  (sysctl-name-prefix "kern.os") (sysctl-name-prefix "kern.max")
  (sysctl-name-prefix "kern.ipc.") (sysctl-name-prefix "kern.sysv.")
  (sysctl-name-prefix "kern.proc.pid.") (sysctl-name-prefix "kern.proc.pgrp.")
  (sysctl-name-prefix "net.routetable.")
  (sysctl-name "kern.argmax") (sysctl-name "kern.boottime") (sysctl-name "kern.hostname")
  (sysctl-name "kern.ngroups") (sysctl-name "kern.secure_kernel") (sysctl-name "kern.usrstack64")
  (sysctl-name "kern.version") (sysctl-name "sysctl.proc_cputype")
  (sysctl-name "sysctl.proc_translated") (sysctl-name "vm.loadavg"))`;

/** Not all of /dev, which has the user's terminals. The extension marks the command's own. */
const DEVICES = `
(allow ${READ} (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow pseudo-tty)
(allow ${READ} file-write* file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (literal "/dev/ptmx")
  (subpath "/dev/fd")
  (require-all (regex #"^/dev/ttys") (extension "com.apple.sandbox.pty")))
(allow file-ioctl (regex #"^/dev/ttys"))`;

/** A server that names no address binds to all of them, so binding is not limited to loopback. */
const LOOPBACK = `
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind (local ip "*:*"))
(allow network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))`;

/** With the services that look up names and check certificates. */
const NETWORK = `
(allow system-socket)
(allow network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.networkd")
  (global-name "com.apple.SecurityServer")
  (global-name "com.apple.ocspd")
  (global-name "com.apple.trustd.agent"))`;

/**
 * Resolving a path looks at each folder and link on the way. Hidden files cannot be looked at, so
 * a program that searches above the checkout for its settings does not find one that it cannot read.
 */
const RESOLVING = "(allow file-read-metadata (vnode-type DIRECTORY) (vnode-type SYMLINK))";

/** The profile and its parameters, as arguments of `sandbox-exec`. */
export function profileArguments(view: View, writable: readonly string[]): string[] {
  const parameters: string[] = [];
  const under = (path: string) => {
    const name = `PATH_${parameters.length}`;
    parameters.push(`-D${name}=${path}`);
    return `(subpath (param "${name}"))`;
  };

  // Where two rules match a path, the later one counts. So outer folders come first.
  const hidden = view.home === null ? [view.project] : [view.home, view.project];
  const reading = [
    ...resolved([...SYSTEM, ...view.toolchains]).map((path) => ({ path, verdict: "allow" })),
    ...resolved(hidden).map((path) => ({ path, verdict: "deny" })),
  ]
    .sort((a, b) => a.path.length - b.path.length)
    .map(({ path, verdict }) => `(${verdict} ${READ} ${under(path)})`);
  const writing = resolved(writable)
    .map(under)
    .flatMap((place) => [
      `(allow ${READ} file-write* ${place})`,
      `(allow network-bind (local unix-socket ${place}))`,
      `(allow network-outbound (remote unix-socket ${place}))`,
    ]);

  const rules = [
    ...["(version 1)", "(deny default)", PROCESSES, SYSCTLS, DEVICES, LOOPBACK],
    ...(view.network ? [NETWORK] : []),
    ...[...reading, ...writing, RESOLVING],
  ];
  return ["-p", rules.join("\n"), ...parameters];
}

/** Rules are matched against real paths, and on macOS /tmp, /var and /etc are links. */
function resolved(paths: readonly string[]): string[] {
  return [...new Set(paths.map((path) => unlessMissing(() => realpathSync.native(path)) ?? path))];
}
