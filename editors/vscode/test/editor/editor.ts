// A real VS Code: code-server on loopback, with the packed extension, in Chromium.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { type Socket, createServer } from "node:net";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { type Browser, type Page, chromium } from "playwright-core";
import type { Sandbox } from "../sandbox";
import type { Script } from "./driver/driver";

const PATIENCE = 60_000;
const SCREENSHOTS = "out/screenshots";
const SETTINGS = {
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "security.workspace.trust.startupPrompt": "always",
  "telemetry.telemetryLevel": "off",
  // The terminal's text is then in the page.
  "terminal.integrated.gpuAcceleration": "off",
  "workbench.enableExperiments": false,
  "workbench.startupEditor": "none",
};

function onPath(name: string): string {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const file = folders.map((folder) => path.resolve(folder, name)).find((candidate) => existsSync(candidate));
  if (!file) {
    throw new Error(`this test needs ${name} on the PATH`);
  }
  return file;
}

/** Tries `check` until it passes. */
export async function eventually<Result>(check: () => Result | Promise<Result>): Promise<Result> {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await setTimeout(100);
    }
  }
}

export class Editor {
  page!: Page;
  private server?: ChildProcess;
  private browser?: Browser;
  private driver?: { socket: Socket; replies: AsyncIterator<string> };
  private readonly listener = createServer((socket) => {
    socket.on("error", () => undefined).unref();
    this.driver = { socket, replies: createInterface(socket)[Symbol.asyncIterator]() };
  });

  constructor(private readonly sandbox: Sandbox) {}

  async start(workspace: string): Promise<void> {
    const [program, password] = [onPath("code-server"), randomUUID()];
    const env = {
      ...this.sandbox.env,
      PATH: [path.dirname(program), "/usr/bin", "/bin"].join(path.delimiter),
      SHELL: "/bin/sh",
      PASSWORD: password,
      DRIVER_SOCKET: this.sandbox.path("driver.sock"),
      EXTENSIONS_GALLERY: "{}",
    };
    const folders = [
      "--user-data-dir",
      this.sandbox.path("data"),
      "--extensions-dir",
      this.sandbox.path("extensions"),
    ];
    this.sandbox.write("data/User/settings.json", JSON.stringify(SETTINGS));
    this.sandbox.write("extensions/driver/package.json", readFileSync("test/editor/driver/package.json"));
    copyFileSync(path.join(__dirname, "driver/driver.js"), this.sandbox.path("extensions/driver/driver.js"));
    copyFileSync("squeeze.vsix", this.sandbox.path("squeeze.vsix"));
    execFileSync(program, [...folders, "--install-extension", "./squeeze.vsix"], {
      env,
      cwd: this.sandbox.root,
    });

    this.listener.listen(env.DRIVER_SOCKET);
    const options = [
      "--bind-addr",
      "127.0.0.1:0",
      "--disable-telemetry",
      "--disable-update-check",
      "--disable-proxy",
    ];
    const server = spawn(program, [...folders, ...options], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.server = server;
    let log = "";
    server.stdout.on("data", (chunk: Buffer) => (log += chunk.toString()));
    const origin = await eventually(() => new URL(/listening on (http\S+)/.exec(log)?.[1] ?? log).origin);

    this.browser = await chromium.launch({
      executablePath: onPath("chromium"),
      args: ["--disable-quic"],
      env,
    });
    const context = await this.browser.newContext({ viewport: { width: 1400, height: 850 } });
    context.setDefaultTimeout(PATIENCE);
    await context.route(
      (url) => url.origin !== origin,
      (route) => route.abort(),
    );
    await context.request.post(`${origin}/login`, { form: { password } });
    this.page = await context.newPage();
    await this.page.goto(`${origin}/?workspace=${encodeURIComponent(workspace)}`);
  }

  /** Runs `script` in the extension host, where it sees only its arguments. */
  async run<Result, Argument = undefined>(
    script: Script<Argument, Result>,
    argument?: Argument,
  ): Promise<Result> {
    const { socket, replies } = await eventually(() => this.driver ?? Promise.reject(new Error("no driver")));
    socket.write(`${JSON.stringify({ source: script.toString(), argument })}\n`);
    const reply = JSON.parse((await replies.next()).value as string) as { value: Result; error?: string };
    if (reply.error) {
      throw new Error(reply.error);
    }
    return reply.value;
  }

  async screenshot(name: string): Promise<void> {
    mkdirSync(SCREENSHOTS, { recursive: true });
    await this.page.screenshot({
      path: `${SCREENSHOTS}/${name.replace(/\W+/g, "-")}.png`,
      animations: "disabled",
    });
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    this.listener.close();
    if (this.server?.pid && this.server.exitCode === null) {
      // Its whole group, which has the extension host and the watchers.
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
  }
}
