// Every feature of the packed extension, in one session and in order. Each step leaves a screenshot.

import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Locator } from "playwright-core";
import type { LanguageModelTextPart } from "vscode";
import { BAD_RULE, BINARY, Sandbox, TEST_RUN, numbered } from "../sandbox";
import { Editor, eventually } from "./editor";

const sandbox = new Sandbox();
const editor = new Editor(sandbox);
const [shop, bank] = [sandbox.project("shop", "retry_delay"), sandbox.project("a bank", "interest_rate")];
const rule = sandbox.write("shop/.squeeze/rules/bad.toml", BAD_RULE);
const { text: shrunk, id } = sandbox.shrink(TEST_RUN);

/** Notes each run, and stalls for as long as the file `stall` exists. */
const spy = sandbox.write(
  "bin/squeeze",
  `#!/bin/sh
echo "$*" >>'${sandbox.write("runs", "")}'
if [ "$1" = mcp ] && [ -e '${sandbox.path("stall")}' ]; then echo $$ >'${sandbox.path("stall")}'; exec sleep 60; fi
exec '${BINARY}' "$@"
`,
  0o755,
);
const runs = () => readFileSync(sandbox.path("runs"), "utf8");

const workspacesChoice = {
  "squeeze.path": sandbox.write("shop/squeeze", `#!/bin/sh\n: >'${sandbox.path("ran")}'\n`, 0o755),
};
sandbox.write("shop/.vscode/settings.json", JSON.stringify(workspacesChoice));
const workspace = sandbox.write(
  "both.code-workspace",
  JSON.stringify({ folders: [shop, bank], settings: workspacesChoice }),
);

before(() => editor.start(workspace));
after(() => editor.stop());

function step(name: string, body: () => Promise<void>): void {
  test(name, () => body().finally(() => editor.screenshot(name)));
}

const status = () => editor.page.locator('[id="squeeze.squeeze.savings"]');
const notice = (text: string, timeout?: number) =>
  editor.page.locator(".notification-list-item", { hasText: text }).waitFor({ timeout });
const execute = (name: string) =>
  editor.run((vscode, name) => void vscode.commands.executeCommand(name), name);
const show = (file: string) =>
  editor.run(async (vscode, file) => {
    await vscode.window.showTextDocument(vscode.Uri.file(file));
  }, file);

/** Tokens are counted as two characters each. */
function invoke(name: string, input: object, tokenBudget?: number): Promise<string> {
  return editor.run(
    async (vscode, { name, input, tokenBudget }) => {
      const countTokens = (text: string) => Promise.resolve(text.length / 2);
      const tokenizationOptions = tokenBudget ? { tokenBudget, countTokens } : undefined;
      const result = await vscode.lm.invokeTool(name, {
        input,
        tokenizationOptions,
        toolInvocationToken: undefined,
      });
      return (result.content[0] as LanguageModelTextPart).value;
    },
    { name, input, tokenBudget },
  );
}

function diagnostics(file = rule): Promise<string[]> {
  return editor.run(
    (vscode, file) =>
      vscode.languages
        .getDiagnostics(vscode.Uri.file(file))
        .map(
          ({ range: { start, end }, message }) =>
            `${start.line}:${start.character}-${end.character} ${message}`,
        ),
    file,
  );
}

function active() {
  return editor.run(({ window: { activeTextEditor: shown } }) => ({
    uri: shown?.document.uri.toString(true),
    text: shown?.document.getText(),
    selected: shown?.document.getText(shown.selection),
    top: shown?.visibleRanges[0]?.start.line,
  }));
}

/** Holds Control and clicks on `text`, which is in the last of `lines` that has it, until `check` passes. */
async function follow(lines: Locator, text: string, check: () => Promise<void>): Promise<void> {
  const line = lines.filter({ hasText: text }).last();
  await line.waitFor();
  await eventually(async () => {
    const { x, y } = await line.evaluate((element, text) => {
      const [walker, range] = [
        document.createTreeWalker(element, NodeFilter.SHOW_TEXT),
        document.createRange(),
      ];
      let offset = element.textContent.replaceAll("\u00a0", " ").lastIndexOf(text) + 2;
      while (walker.nextNode() && offset >= (walker.currentNode as Text).length) {
        offset -= (walker.currentNode as Text).length;
      }
      range.setStart(walker.currentNode, offset);
      const box = range.getBoundingClientRect();
      return { x: box.x, y: box.y + box.height / 2 };
    }, text);
    await editor.page.mouse.move(x - 8, y);
    await editor.page.keyboard.down("Control");
    await editor.page.mouse.move(x, y, { steps: 3 });
    await setTimeout(300);
    await editor.page.mouse.click(x, y);
    await editor.page.keyboard.up("Control");
    await setTimeout(700);
    await check();
  });
}

step("without a binary it says how to get one", async () => {
  await editor.page.getByRole("button", { name: /No, I don't trust/ }).click();
  await status().getByText("squeeze not found").click();
  await notice("cargo install");
  await editor.page.getByRole("button", { name: "Open Settings" }).waitFor();
});

step("text in a message makes no link", async () => {
  await execute("notifications.clearAll");
  await editor.run((vscode) =>
    vscode.workspace.getConfiguration("squeeze").update("path", "[a](command:squeeze.showSavings)", true),
  );
  await status().click();
  await notice("command:squeeze.showSavings");
  assert.equal(await editor.page.locator(".notification-list-item-message a").count(), 0);
});

step("in an untrusted workspace nothing runs on its files", async () => {
  await execute("notifications.clearAll");
  await editor.run(
    (vscode, spy) => vscode.workspace.getConfiguration("squeeze").update("path", spy, true),
    spy,
  );
  await show(rule);
  await status().getByText("tokens saved").waitFor();
  await assert.rejects(invoke("squeeze_map", {}), /not trusted/);
  await execute("squeeze.installInstructions");
  await notice("not trusted");
  assert.deepEqual(await diagnostics(), []);
  assert.deepEqual(new Set(runs().trim().split("\n")), new Set(["config --json", "gain --json"]));
});

step("once it is trusted, a rule's errors show at their places", async () => {
  await execute("notifications.clearAll");
  await execute("workbench.trust.manage");
  await editor.page.getByRole("button", { name: "Trust", exact: true }).click();
  await eventually(async () =>
    assert.deepEqual(await diagnostics(), ["2:20-23 unknown hole `nmu`\ndid you mean `num`?"]),
  );
  await editor.page.keyboard.press("Escape");
  await show(rule);
  await execute("workbench.actions.view.problems");
  await editor.page.getByText("[Ln 3, Col 21]").waitFor();
});

step("errors follow a save, a change on disk and the closing of the file", async () => {
  await editor.run(async (vscode) => {
    const shown = vscode.window.activeTextEditor;
    await shown?.edit((edit) => edit.replace(new vscode.Range(2, 20, 2, 23), "num"));
    await shown?.document.save();
  });
  await eventually(async () => assert.deepEqual(await diagnostics(), []));
  sandbox.write("shop/.squeeze/rules/bad.toml", `\n${BAD_RULE}`);
  await eventually(async () => assert.match((await diagnostics()).join(), /^3:20-23/));
  await execute("workbench.action.closeAllEditors");
  await eventually(async () => assert.deepEqual(await diagnostics(), []));
});

step("the user's own rules, and a file that names the schema, are checked too", async () => {
  const own = sandbox.write(
    "home/squeeze-home/rules/own.toml",
    "id = 'own'\nabout = 'A rule.'\nuse = 'other'\n",
  );
  await show(own);
  await eventually(async () => assert.match((await diagnostics(own)).join(), /^2:.*`other`/));
  await eventually(async () => {
    // A watcher takes a moment to start, and does not say when it has.
    sandbox.write("home/squeeze-home/rules/other.toml", "id = 'other'\nabout = 'A rule.'\n");
    await setTimeout(1500);
    assert.deepEqual(await diagnostics(own), []);
  });
  const lone = sandbox.write("shop/widget.toml", `#:schema ./rule.schema.json\n${BAD_RULE}`);
  await show(lone);
  await eventually(async () => assert.match((await diagnostics(lone)).join(), /^3:20-23/));
});

step("a TOML extension finds the schema in the manifest", async () => {
  const url = await editor.run(({ extensions }) =>
    extensions.all
      .flatMap(
        ({ packageJSON }) =>
          (packageJSON as { contributes?: { tomlValidation?: { url: string }[] } }).contributes
            ?.tomlValidation ?? [],
      )
      .map((association) => association.url)
      .join(),
  );
  assert.deepEqual(readFileSync(fileURLToPath(url)), readFileSync("../../docs/rule.schema.json"));
});

step("the tools answer for every folder, within the budget", async () => {
  assert.match(
    await invoke("squeeze_context", { query: "interest_rate42" }),
    /a bank\]\n.*def interest_rate42/s,
  );
  const context = await invoke("squeeze_context", { query: "retry delay attempt", folder: "shop" }, 600);
  assert.ok(context.length <= 1200 && context.includes("tool squeeze_expand, path PATH"), context);
  assert.match(await invoke("squeeze_map", { query: "retry_delay7" }), /def retry_delay7\(/);
  assert.match(
    await invoke("squeeze_expand", { path: `${bank.path}/main.py`, lines: "1" }),
    /^def interest_rate1\(/,
  );
  assert.equal(await invoke("squeeze_expand", { id, lines: "301" }), "test rounding ... FAILED\n");
  const page = await invoke("squeeze_expand", { id }, 500);
  assert.ok(page.length <= 1000 && page.includes("the page ends here; next: lines"), page);
  await assert.rejects(invoke("squeeze_expand", { id: "0123456789ab" }), /expired/);
});

step("cancelling a call ends its process", async () => {
  const stall = sandbox.write("stall", "");
  const call = editor.run(async (vscode, stall) => {
    const source = new vscode.CancellationTokenSource();
    const result = vscode.lm.invokeTool(
      "squeeze_map",
      { input: {}, toolInvocationToken: undefined },
      source.token,
    );
    while ((await vscode.workspace.fs.stat(vscode.Uri.file(stall))).size === 0);
    source.cancel();
    await result;
  }, stall);
  await assert.rejects(call, /Canceled/);
  await eventually(() => assert.throws(() => process.kill(Number(readFileSync(stall, "utf8")), 0), /ESRCH/));
  rmSync(stall);
});

step("chat offers the tools after a hash", async () => {
  await execute("workbench.action.chat.open");
  await editor.page.locator(".interactive-input-editor").click();
  await editor.page.keyboard.type("#squeeze", { delay: 50 });
  const offers = editor.page.locator(".suggest-widget .label-name");
  await eventually(async () =>
    assert.deepEqual(
      (await offers.allInnerTexts()).filter((offer) => offer.startsWith("#")),
      ["#squeeze", "#squeezeExpand", "#squeezeMap"],
    ),
  );
});

step("a gap in an editor opens the original at its lines, read-only", async () => {
  await editor.page.keyboard.press("Escape");
  await show(sandbox.write("shop/run.txt", `${shrunk}squeeze expand 0123456789ab\n`));
  await follow(editor.page.locator(".view-line"), "302-600", async () =>
    assert.equal((await active()).text, TEST_RUN),
  );
  await editor.page.keyboard.type("x");
  await editor.page.getByText("Cannot edit in read-only editor").first().waitFor();
  const { text, selected, top } = await active();
  assert.deepEqual([text, selected], [TEST_RUN, numbered(302, 600, (n) => `test case_${n} ... ok`)]);
  assert.ok(top && top > 290 && top <= 301, String(top));
});

step("an expired id says so", async () => {
  await show(sandbox.path("shop/run.txt"));
  await follow(editor.page.locator(".view-line"), "0123456789ab", () => notice("it has expired", 1000));
});

step("an id in a terminal opens the original", async () => {
  await execute("notifications.clearAll");
  const output = `${TEST_RUN}in a terminal\n`;
  const line = `squeeze apply --command 'cargo test' '${sandbox.write("output.txt", output)}'`;
  await editor.run((vscode, line) => {
    const terminal = vscode.window.createTerminal();
    terminal.show();
    terminal.sendText(line);
  }, line);
  const rows = editor.page.locator(".xterm-rows > div");
  await follow(rows, sandbox.shrink(output).id, async () => assert.equal((await active()).text, output));
});

step("an original that is too large opens as the gap alone", async () => {
  const { id } = sandbox.shrink(`first\n${`${"word ".repeat(200)}\n`.repeat(34_000)}last\n`, [
    "--budget",
    "200",
  ]);
  const target = { id, lines: { first: 34_002, last: 34_002 } };
  await editor.run(
    (vscode, target) => vscode.commands.executeCommand("squeeze.openOriginal", target),
    target,
  );
  const { uri, text } = await active();
  assert.deepEqual([uri, text], [`squeeze:/${id} lines 34002-34002.log`, "last\n"]);
});

step("the status bar follows the record, and rests while that does", async () => {
  sandbox.squeeze(["gain", "--reset"]);
  await status().getByText("squeeze", { exact: true }).waitFor();
  sandbox.shrink(TEST_RUN);
  await status()
    .getByText(/^\s*\d\.\dK tokens saved/)
    .click();
  await eventually(async () => assert.match((await active()).text ?? "", /^Saved .*cargo-test/ms));
  await eventually(async () => {
    const before = runs();
    await setTimeout(7000);
    assert.equal(runs(), before);
  });
});

step("the instructions are installed once, and a user's own are kept", async () => {
  const name = "a bank/.github/instructions/squeeze.instructions.md";
  const install = async (message: string) => {
    await execute("notifications.clearAll");
    await execute("squeeze.installInstructions");
    await editor.page.locator(".quick-input-list").getByText("a bank", { exact: true }).click();
    await notice(message);
    return readFileSync(sandbox.path(name), "utf8");
  };
  const text = await install("Installed the");
  assert.match(text, /^---\napplyTo.*squeeze run.*squeeze_context/s);
  assert.equal(await install("already in"), text);
  sandbox.write(name, "Mine.\n");
  assert.equal(await install("was left as it is"), "Mine.\n");
  for (const side of ["Long command output", "Mine."]) {
    await editor.page.locator(".monaco-diff-editor").getByText(side).first().waitFor();
  }
});

test("the workspace's settings never chose the binary", () => {
  assert.ok(!existsSync(sandbox.path("ran")));
});
