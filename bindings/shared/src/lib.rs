//! What the Python and Node packages share: all but the conversion of their languages' values.
//!
//! A package names an operation, and gives its options as a JSON object and its content as bytes.
//!
//! | Operation | Content | Output |
//! |---|---|---|
//! | `compress` | the text | the shrunk text, and an id |
//! | `expand`, `expand_bytes` | an id | the part that the options select |
//! | `write_handle`, `read_handle` | an id, or a handle's JSON | the other of the two |
//! | `describe_tool` | none | the expand tool's name, description and schema, as JSON |
//! | `check_call` | a tool's name and input, as JSON | why it must not run, or nothing |
//! | `shrink_result` | those and the result's texts, as JSON | the texts to send, as JSON |
//! | `call_tool` | the expand tool's input, as JSON | a page |
//!
//! The last four serve the middleware, and all take its options.

mod arguments;
mod expand_tool;
mod fault;
mod job;
mod library;
mod middleware;
mod surroundings;
mod wrapper;

pub use arguments::Spelling;
pub use fault::{Fault, FaultKind};
pub use job::{Job, Output, Reply};

use arguments::Arguments;

/// Reads the options, the environment and the settings, and leaves the work for any thread.
///
/// Call it where the host language cannot change the environment meanwhile.
pub fn prepare(operation: &str, options: &str, spelling: Spelling) -> Result<Job, Fault> {
    fault::contain_panic(|| {
        let options = Arguments::parse(options.as_bytes(), spelling)?;
        match operation {
            "compress" => library::compress(options),
            "expand" => library::expand(options).map(Job::on_original),
            "expand_bytes" => library::expand_bytes(options).map(Job::on_original),
            "write_handle" => Ok(Job::new(library::write_handle)),
            "read_handle" => Ok(Job::new(library::read_handle)),
            "describe_tool" => middleware::job(options, expand_tool::describe),
            "call_tool" => middleware::job(options, expand_tool::call).map(Job::on_original),
            "check_call" => middleware::job(options, middleware::check_call),
            "shrink_result" => middleware::job(options, middleware::shrink_result),
            _ => Err(FaultKind::Internal.because(format!("no operation is named {operation}"))),
        }
    })
}
