//! The addon that `lib/native.js` loads and describes.

use napi::bindgen_prelude::{AsyncTask, Buffer, Either, Uint8Array};
use napi::{Env, Task};
use napi_derive::napi;
use squeeze_bindings::{Fault, Job, Output, Reply, Spelling, prepare};

/// What an operation gave. JavaScript makes the errors, so that they have its classes and stack.
#[napi(object, object_from_js = false)]
pub struct Answer {
    /// The result, or the message of the fault.
    pub output: Either<String, Buffer>,
    /// The stored original.
    pub id: Option<String>,
    /// What the user should hear of.
    pub warnings: Vec<String>,
    /// The kind of the fault, if it failed.
    pub fault: Option<String>,
}

impl From<Result<Reply, Fault>> for Answer {
    fn from(result: Result<Reply, Fault>) -> Self {
        match result {
            Ok(Reply { output, id, warnings }) => {
                let output = match output {
                    Output::Text(text) => Either::A(text),
                    Output::Bytes(bytes) => Either::B(bytes.into()),
                };
                Self { output, id, warnings, fault: None }
            }
            Err(Fault { kind, message }) => {
                let fault = Some(format!("{kind:?}"));
                Self { output: Either::A(message), id: None, warnings: Vec::new(), fault }
            }
        }
    }
}

/// Runs an operation of [`squeeze_bindings`] on this thread.
#[napi(catch_unwind)]
pub fn run(operation: String, options: String, content: Either<String, Uint8Array>) -> Answer {
    let job = prepare(&operation, &options, Spelling::Camel);
    job.and_then(|job| job.run(content.as_ref())).into()
}

/// Runs it on a thread of Node's pool, with the settings and the content as they are now.
#[napi(catch_unwind)]
pub fn run_async(
    operation: String,
    options: String,
    content: Either<String, Uint8Array>,
) -> AsyncTask<Waiting> {
    let job = Some(prepare(&operation, &options, Spelling::Camel));
    let content = match content {
        Either::A(text) => text.into_bytes(),
        Either::B(bytes) => bytes.to_vec(),
    };
    AsyncTask::new(Waiting { job, content })
}

/// A job in the pool's queue.
pub struct Waiting {
    job: Option<Result<Job, Fault>>,
    content: Vec<u8>,
}

impl Task for Waiting {
    type Output = Result<Reply, Fault>;
    type JsValue = Answer;

    fn compute(&mut self) -> napi::Result<Self::Output> {
        let job = self.job.take().ok_or_else(|| napi::Error::from_reason("a job runs once"))?;
        Ok(job.and_then(|job| job.run(&self.content)))
    }

    fn resolve(&mut self, _: Env, result: Self::Output) -> napi::Result<Answer> {
        Ok(result.into())
    }
}
