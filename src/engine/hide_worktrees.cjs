// Loaded into each Node program of a check: .claude/worktrees, beside this file's folder, lists as empty.
// Deno and Bun also read NODE_OPTIONS, but list folders in their own way.
if (process.versions.deno || process.versions.bun) return;

const fs = require("fs");
const path = require("path");
const url = require("url");

const hidden = path.join(__dirname, "..", ".claude", "worktrees");
const isHidden = (folder) =>
  path.resolve(folder instanceof URL ? url.fileURLToPath(folder) : String(folder)) === hidden;

const empty = path.join(__dirname, "empty");

function redirect(owner, name) {
  const list = owner[name];
  owner[name] = function (folder, ...rest) {
    return list.call(this, isHidden(folder) ? empty : folder, ...rest);
  };
}

redirect(fs, "readdirSync");
redirect(fs, "readdir");
redirect(fs.promises, "readdir");
require("module").syncBuiltinESMExports();
// Up to Node 20, the built-in runner enters hidden folders, with a function that it took earlier.
if (process.execArgv.includes("--test") && parseInt(process.versions.node) <= 20) {
  redirect(process.binding("fs"), "readdir");
}
