//! The settings and rules of each project, read again every few seconds.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use squeeze_engine::Route;
use squeeze_ruleset::RuleSet;
use squeeze_settings::{Config, Settings, Stack};
use squeeze_shrinker::Shrinker;
use squeeze_state::{AnyStore, Backend, Notes, Tenant};

/// How long an edit of settings, rules or trust may go unnoticed.
const FRESH: Duration = Duration::from_secs(5);
/// How many projects are held.
const MAX_PROFILES: usize = 16;

type Loader = Box<dyn Fn(Option<&Path>) -> anyhow::Result<(Config, RuleSet)> + Send + Sync>;

/// What applies to one project's requests.
pub(super) struct Profile {
    pub settings: Arc<Settings>,
    pub rules: Arc<RuleSet>,
    pub store: AnyStore,
    pub notes: Box<dyn Notes>,
    /// A hash of what is masked.
    masking: blake3::Hasher,
}

impl Profile {
    pub fn shrinker(&self) -> Shrinker<'_> {
        Shrinker {
            notes: Some(&*self.notes),
            ..Shrinker::new(&self.settings, &self.rules, &self.store)
        }
    }

    /// Names the sort of reader that expands by `route`, under this masking. An entry is replayed
    /// as it is only to the sort that it was made for.
    pub fn reader(&self, route: Option<&Route>) -> u64 {
        let route = match route {
            None => "",
            Some(Route::OnPath) => "squeeze",
            Some(Route::Shell(name) | Route::Tool(name)) => name,
        };
        let hash = self.masking.clone().update(route.as_bytes()).finalize();
        u64::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes"))
    }
}

struct Held {
    project: Option<PathBuf>,
    profile: Arc<Profile>,
    /// What was wrong when it was read.
    problem: Option<String>,
    read_at: Instant,
}

pub(super) struct Profiles {
    backend: Arc<dyn Backend>,
    load: Loader,
    /// The one that was read last is last.
    held: Mutex<Vec<Held>>,
}

impl Profiles {
    pub fn new(backend: Arc<dyn Backend>, load: Loader) -> Self {
        Self { backend, load, held: Mutex::default() }
    }

    /// The profile for a request. A named tenant's projects are not on this machine, so it gets
    /// the operator's settings and rules.
    pub fn get(&self, tenant: Tenant, project: Option<&Path>) -> (Arc<Profile>, Option<String>) {
        if tenant == Tenant::User {
            return self.of_user(project);
        }
        let (own, problem) = self.of_user(None);
        let profile = Profile {
            settings: Arc::clone(&own.settings),
            rules: Arc::clone(&own.rules),
            store: self.backend.store(tenant, own.settings.store_limits()),
            notes: self.backend.notes(tenant),
            masking: own.masking.clone(),
        };
        (Arc::new(profile), problem)
    }

    /// The profile for `project`, and any problem that has not been told before.
    ///
    /// While its files are broken the last good ones apply, or else the user's, or the defaults.
    fn of_user(&self, project: Option<&Path>) -> (Arc<Profile>, Option<String>) {
        let is_it = |held: &Held| held.project.as_deref() == project;
        let (last, told) = match self.held().iter_mut().find(|held| is_it(held)) {
            Some(held) if held.read_at.elapsed() < FRESH => return (held.profile.clone(), None),
            Some(held) => {
                // Other requests go on with this one in the meantime.
                held.read_at = Instant::now();
                (Some(held.profile.clone()), held.problem.clone())
            }
            None => (None, None),
        };
        let (profile, problem) = match (self.load)(project) {
            Ok((config, rules)) => {
                let notice = config.notice();
                (self.profile(config.settings, rules), notice)
            }
            Err(error) => {
                let problem = format!("ignoring settings or rules that are broken: {error:#}");
                (last.unwrap_or_else(|| self.fallback()), Some(problem))
            }
        };
        let mut held = self.held();
        held.retain(|other| !is_it(other));
        if held.len() == MAX_PROFILES {
            held.remove(0);
        }
        held.push(Held {
            project: project.map(Path::to_owned),
            profile: profile.clone(),
            problem: problem.clone(),
            read_at: Instant::now(),
        });
        (profile, problem.filter(|problem| told.as_ref() != Some(problem)))
    }

    fn held(&self) -> MutexGuard<'_, Vec<Held>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fallback(&self) -> Arc<Profile> {
        let (config, rules) = (self.load)(None).unwrap_or_else(|_| {
            (Config::default(), Stack::built_in().finish().expect("the built-in rules are checked"))
        });
        self.profile(config.settings, rules)
    }

    fn profile(&self, settings: Settings, rules: RuleSet) -> Arc<Profile> {
        let store = self.backend.store(Tenant::User, settings.store_limits());
        let mut masking = blake3::Hasher::new();
        let secrets = rules.libraries().flat_map(|library| library.tables.secrets.iter());
        let ids = secrets.map(|secret| secret.id.as_str()).chain([env!("CARGO_PKG_VERSION")]);
        for id in ids.filter(|_| settings.redact.value) {
            masking.update(id.as_bytes()).update(b"\n");
        }
        let notes = self.backend.notes(Tenant::User);
        Arc::new(Profile { settings: settings.into(), rules: rules.into(), store, notes, masking })
    }
}
