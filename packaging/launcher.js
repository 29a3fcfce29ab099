#!/usr/bin/env node
// Starts the binary of this platform's package. The hooks start that binary themselves.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const platform = `verify-first-${process.platform}-${process.arch}`;

function fail(message) {
  console.error(`verify: ${message}`);
  // The code of a run that could not take place.
  process.exit(3);
}

function binary() {
  try {
    return require.resolve(`${platform}/bin/verify`);
  } catch {
    return fail(
      platform in require("../package.json").optionalDependencies
        ? `${platform} is missing; install again on this machine, with optional dependencies`
        : `there is no build for ${process.platform} on ${process.arch}; on Windows, use WSL`,
    );
  }
}

// A hook must not take this short-lived process for the agent's client.
const env = { ...process.env, VERIFY_LAUNCHER: String(process.pid) };
const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit", env });
process.on("SIGTERM", () => child.kill());
// The terminal's Ctrl-C reaches the binary too, and a second one would deny the checks their clean-up.
process.on("SIGINT", () => {});
child.on("error", (error) => fail(error.message));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
