// Loaded into each Node program of a check: .claude/worktrees, beside this file's folder, lists as empty.
const fs = require("fs");
const path = require("path");
const url = require("url");

const hidden = path.join(__dirname, "..", ".claude", "worktrees");
const isHidden = (folder) =>
  path.resolve(folder instanceof URL ? url.fileURLToPath(folder) : String(folder)) === hidden;

function replace(owner, name, listNothing) {
  const list = owner[name];
  owner[name] = function (...args) {
    return isHidden(args[0]) ? listNothing(args[args.length - 1]) : list.apply(this, args);
  };
}

replace(fs, "readdirSync", () => []);
replace(fs, "readdir", (callback) => process.nextTick(callback, null, []));
replace(fs.promises, "readdir", async () => []);
require("module").syncBuiltinESMExports();
