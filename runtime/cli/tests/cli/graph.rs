//! `squeeze map` and `squeeze graph`, and their MCP tools.

use serde_json::{Value, json};

use crate::mcp::Client;
use crate::sandbox::{Sandbox, assert_has};

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("tax.py", "def tax_rate():\n    pass\n");
    sandbox.write("cart.py", "from tax import tax_rate\n\ndef total():\n    tax_rate()\n");
    sandbox
}

#[test]
fn the_tools_answer_as_the_commands_do() {
    let sandbox = project();
    let client = Client::of(&sandbox);
    for (command, arguments, part) in [
        (&["map"][..], json!({}), "3: def total():"),
        (&["map", "--path", "tax.py"], json!({"path": "tax.py"}), "1-2: def tax_rate():"),
        (&["map", "--query", "-"], json!({"query": "taxRate"}), "1-2: def tax_rate():"),
        (&["graph"], json!({}), "tax.py: used by 1 file"),
        (&["graph", "--impact", "tax_rate"], json!({"impact": "tax_rate"}), "cart.py:3 (total)"),
        (
            &["graph", "--path", "cart.py", "tax.py"],
            json!({"from": "cart.py", "to": "tax.py"}),
            "1 step",
        ),
    ] {
        let text = sandbox.run(command, "taxRate\n").text();
        assert_has(&text, &[part]);
        assert_eq!(client.call(command[0], arguments).unwrap(), text);
        let json = sandbox.run(&[command, &["--json"]].concat(), "taxRate\n").text();
        assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["text"], text);
    }
    assert_has(
        &client.call("graph", json!({"from": "cart.py"})).unwrap_err(),
        &["both from and to"],
    );
}

#[test]
fn the_graph_is_drawn_as_mermaid_and_as_a_page() {
    let sandbox = project();
    let text =
        sandbox.run(&["graph", "--impact", "tax.py", "--mermaid", "--html", "g.html"], "").text();
    assert_eq!(
        text,
        "flowchart LR\n  n0[\"tax.py\"]\n  n1[\"cart.py\"]\n  n1 -->|\"tax_rate\"| n0\n"
    );
    assert_has(&std::fs::read_to_string(sandbox.path("g.html")).unwrap(), &["<canvas", "tax_rate"]);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let sandbox = project();
    for (command, message) in [
        (&["map", "--budget", "255"][..], "from 256 to 32000"),
        (&["map", "--path", "taxx.py"], "did you mean tax.py?"),
        (&["map", "--query", "?"], "no word"),
        (&["graph", "--impact", "tax_rte"], "did you mean tax_rate?"),
        (&["graph", "--html", "absent/g.html"], "cannot write absent/g.html"),
    ] {
        sandbox.run(command, "").assert_fails(2, message);
    }
}
