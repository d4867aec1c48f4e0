//! A configured model, as the engine's picker.

use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, anyhow};
use squeeze_engine::{Candidate, Picker};
use squeeze_settings::Settings;

use crate::cache::Cache;
use crate::endpoint::{Call, Endpoint};
use crate::{Failure, RequestKey, Windowing, key, prompt};

/// How long an endpoint is left alone after it fails.
const REST: Duration = Duration::from_secs(60);
/// The longest wait, whatever `model_timeout` says.
const MAX_TIMEOUT: Duration = Duration::from_secs(3600);

/// The model that the settings name. Making one opens no connection and starts no thread.
pub struct Model {
    endpoint: Endpoint,
    key: Option<String>,
    reuses_key: bool,
    timeout: Duration,
    windowing: Windowing,
    cache: Option<Cache>,
    failed_at: Mutex<Option<Instant>>,
}

impl Model {
    /// `None` if `settings` name no model. Answers are cached under the folder `state`.
    pub fn new(settings: &Settings, state: Option<&Path>) -> Result<Option<Self>> {
        let Some(name) = &settings.model.value.0 else { return Ok(None) };
        let base = settings.model_url.value.0.as_deref().with_context(|| {
            format!(
                "{}: a model needs an endpoint; set `model_url` or SQUEEZE_MODEL_URL, \
                 such as http://localhost:11434/v1 for Ollama",
                settings.model.origin
            )
        })?;
        let endpoint = Endpoint::new(settings.model_api.value, name, base).map_err(|advice| {
            anyhow!("{}: bad value for `model_url`: {advice}", settings.model_url.origin)
        })?;
        Ok(Some(Self {
            endpoint,
            key: own_key(settings)?,
            reuses_key: settings.model_reuse_key.value,
            timeout: settings.model_timeout.value.min(MAX_TIMEOUT),
            windowing: Windowing::of(settings),
            cache: state.map(Cache::under),
            failed_at: Mutex::default(),
        }))
    }

    /// A picker for one output, or for the outputs in one agent's request, which has `request_key`.
    /// They share `model_timeout`, from the first question on.
    pub fn picker<'a>(&'a self, request_key: Option<&'a RequestKey>) -> ModelPicker<'a> {
        let lent =
            request_key.filter(|_| self.reuses_key).and_then(|it| it.towards(&self.endpoint));
        let key = self.key.as_deref().or(lent);
        ModelPicker { model: self, key, deadline: OnceLock::new(), failure: OnceLock::new() }
    }

    fn failed_at(&self) -> std::sync::MutexGuard<'_, Option<Instant>> {
        self.failed_at.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The error does not quote the setting, in case the key itself was put there.
fn own_key(settings: &Settings) -> Result<Option<String>> {
    let Some(variable) = &settings.model_key_env.value.0 else { return Ok(None) };
    let key = env::var(variable).ok().map(|it| it.trim().to_owned());
    key.filter(|it| key::is_printable(it)).map(Some).with_context(|| {
        let origin = &settings.model_key_env.origin;
        format!("{origin}: `model_key_env` must name a variable that is set and holds an API key")
    })
}

/// Asks a [`Model`] on the engine's behalf, and remembers why that failed.
pub struct ModelPicker<'a> {
    model: &'a Model,
    key: Option<&'a str>,
    deadline: OnceLock<Instant>,
    failure: OnceLock<Failure>,
}

impl ModelPicker<'_> {
    /// The first reason why the rules alone had to choose.
    pub fn failure(&self) -> Option<&Failure> {
        self.failure.get()
    }

    /// The picks of every window, or none: some windows alone would favour their lines.
    fn pick_all(&self, lines: &[Candidate], query: Option<&str>) -> Result<Vec<u64>, Failure> {
        let Model { endpoint, cache, .. } = self.model;
        let (mut picked, mut client) = (Vec::new(), None);
        for window in self.model.windowing.split(lines) {
            let question = prompt::question(window, query);
            let asked = [endpoint.url.as_str(), &endpoint.model, prompt::INSTRUCTIONS, &question];
            let hash = blake3::hash(asked.join("\0").as_bytes());
            if let Some(numbers) = cache.as_ref().and_then(|it| it.get(&hash)) {
                picked.extend(numbers);
                continue;
            }
            if self.model.failed_at().is_some_and(|it| it.elapsed() < REST) {
                return Err(Failure::Resting);
            }
            let call = Call {
                deadline: *self.deadline.get_or_init(|| Instant::now() + self.model.timeout),
                client: client
                    .get_or_insert_with(|| endpoint.client())
                    .as_ref()
                    .map_err(Clone::clone)?,
                key: self.key,
            };
            let answer = endpoint.ask(&call, &question, &prompt::schema(window))?;
            let numbers = prompt::numbers_in(&answer, window).ok_or(Failure::Nonsense)?;
            if let Some(cache) = cache {
                // An answer that cannot be kept is still good.
                let _ = cache.put(&hash, &numbers);
            }
            picked.extend(numbers);
        }
        Ok(picked)
    }
}

impl Picker for ModelPicker<'_> {
    fn capacity(&self) -> usize {
        self.model.windowing.capacity()
    }

    fn pick(&self, lines: &[Candidate], query: Option<&str>) -> Vec<u64> {
        // A blocking client may not live on a thread that runs async tasks, as the caller's may.
        let picked = thread::scope(|scope| scope.spawn(|| self.pick_all(lines, query)).join());
        picked.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).unwrap_or_else(|failure| {
            if failure.calls_for_rest() {
                *self.model.failed_at() = Some(Instant::now());
            }
            self.failure.get_or_init(|| failure);
            Vec::new()
        })
    }
}
