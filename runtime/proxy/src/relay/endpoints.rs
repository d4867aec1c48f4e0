//! The proxy's own routes, under `/squeeze/`.

use std::io;
use std::path::{Path, PathBuf};

use hyper::header::{AUTHORIZATION, CONTENT_SECURITY_POLICY, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, Response, StatusCode};
use reqwest::Body;
use serde_json::json;
use squeeze_engine::{Error, Id, Selection, expand};
use squeeze_shrinker::{Call, Reader, Shrinker};
use squeeze_state::{AnyStore, Event, Gain, Size, Source, Tenant, gateway};

use super::body::MAX_BODY;
use super::credentials::without_bearer;
use super::gate::Caller;
use super::metrics;
use super::reply::{self, Refusal};
use super::stats::Stats;
use super::tenancy::Tenancy;
use super::token::{Token, token_file};
use super::tokens::OPERATOR;

/// The version of the JSON that the routes give.
pub(super) const FORMAT: u32 = 1;
/// The page runs nothing, fetches nothing and may not be framed.
const PAGE_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";

pub(super) struct Endpoints {
    token: io::Result<Token>,
    token_file: PathBuf,
    dry_run: bool,
    tenancy: Tenancy,
}

impl Endpoints {
    pub fn new(state: &Path, dry_run: bool, tenancy: Tenancy) -> Self {
        let token_file = token_file(state);
        Self { token: Token::load(&token_file), token_file, dry_run, tenancy }
    }

    /// Answers for the path `/squeeze/NAME`.
    pub async fn answer(
        &self,
        name: &str,
        caller: Caller,
        request: &Parts,
        stats: &Stats,
    ) -> Result<Response<Body>, Refusal> {
        if !matches!(request.method, Method::GET | Method::HEAD) {
            return Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "use GET under /squeeze/"));
        }
        let tenancy = self.tenancy.clone();
        match (name, name.strip_prefix("expand/")) {
            ("", _) => {
                let tenant = tenant_of(caller)?;
                page(tenancy, tenant, tenant != Tenant::User || self.may_see_projects(request))
                    .await
            }
            ("health", _) => Ok(reply::json(&json!({
                "format": FORMAT,
                "status": "ok",
                "version": env!("CARGO_PKG_VERSION"),
                "pid": std::process::id(),
                "dry_run": self.dry_run,
            }))),
            ("stats", _) => {
                self.authorize_operator(caller, request)?;
                let mut counts = json!(*stats.counts());
                counts["format"] = FORMAT.into();
                Ok(reply::json(&counts))
            }
            ("metrics", _) => {
                self.authorize_operator(caller, request)?;
                let (is_up, counts) = (self.is_state_up().await, stats.counts().clone());
                let text = metrics::text(&counts, tenancy.backend.round_trips(), is_up);
                Ok(reply::content(metrics::MEDIA_TYPE, text.into()))
            }
            (_, Some(id)) => {
                let tenant = self.authorize_tenant(caller, request)?;
                let (selection, query) = selection(request.uri.query().unwrap_or(""))?;
                original(id.to_owned(), selection, query, tenancy, tenant).await
            }
            _ => Err(Refusal::new(
                StatusCode::NOT_FOUND,
                "the routes are /squeeze/, /squeeze/health, /squeeze/stats, /squeeze/metrics and /squeeze/expand/ID",
            )),
        }
    }

    /// A gateway's health, which needs no token. It serves without its state too, so that is no
    /// reason for a load balancer to leave it.
    pub async fn health_of_gateway(&self) -> Response<Body> {
        let state = if self.is_state_up().await { "up" } else { "down" };
        reply::json(&json!({ "format": FORMAT, "status": "ok", "state": state }))
    }

    async fn is_state_up(&self) -> bool {
        let backend = self.tenancy.backend.clone();
        tokio::task::spawn_blocking(move || backend.check().is_ok()).await.unwrap_or(false)
    }

    /// Runs an operation that another machine's command asks of its tenant's state.
    pub async fn operate(
        &self,
        tenant: Tenant,
        request: Vec<u8>,
    ) -> Result<Response<Body>, Refusal> {
        let Tenancy { backend, settings } = self.tenancy.clone();
        let serve = move || gateway::serve(&*backend, tenant, settings.store_limits(), &request);
        let answer = tokio::task::spawn_blocking(serve).await.map_err(io::Error::from).flatten();
        let answer = answer.map_err(|error| {
            let status = match error.kind() {
                io::ErrorKind::NotFound => StatusCode::NOT_FOUND,
                io::ErrorKind::InvalidInput => StatusCode::BAD_REQUEST,
                io::ErrorKind::StorageFull => StatusCode::INSUFFICIENT_STORAGE,
                _ => StatusCode::SERVICE_UNAVAILABLE,
            };
            Refusal::new(status, error.to_string())
        })?;
        Ok(reply::content("application/octet-stream", answer))
    }

    /// A gateway has checked its callers' tokens, while the local user must show theirs.
    pub fn authorize_tenant(&self, caller: Caller, request: &Parts) -> Result<Tenant, Refusal> {
        match tenant_of(caller)? {
            Tenant::User => self.authorize(request).map(|()| Tenant::User),
            named => Ok(named),
        }
    }

    fn authorize_operator(&self, caller: Caller, request: &Parts) -> Result<(), Refusal> {
        match caller {
            Caller::Operator => Ok(()),
            Caller::Tenant(Tenant::User) => self.authorize(request),
            Caller::Tenant(_) => Err(Refusal::new(
                StatusCode::FORBIDDEN,
                format!("this needs a token of the name `{OPERATOR}`"),
            )),
        }
    }

    /// Other users of the machine can reach the page, and are not told the owner's folders.
    fn may_see_projects(&self, request: &Parts) -> bool {
        let key = request.uri.query().and_then(|query| query.strip_prefix("key="));
        key.zip(self.token.as_ref().ok()).is_some_and(|(key, token)| token.has_page_key(key))
            || self.authorize(request).is_ok()
    }

    fn authorize(&self, request: &Parts) -> Result<(), Refusal> {
        let file = self.token_file.display();
        let token = self.token.as_ref().map_err(|cause| {
            Refusal::new(StatusCode::SERVICE_UNAVAILABLE, format!("cannot write {file}: {cause}"))
        })?;
        let given = request.headers.get(AUTHORIZATION).and_then(|header| header.to_str().ok());
        if given.is_some_and(|given| token.is(without_bearer(given))) {
            return Ok(());
        }
        let message = format!("send `Authorization: Bearer TOKEN`, with the token in {file}");
        Err(Refusal::new(StatusCode::UNAUTHORIZED, message))
    }
}

pub(super) fn tenant_of(caller: Caller) -> Result<Tenant, Refusal> {
    match caller {
        Caller::Tenant(tenant) => Ok(tenant),
        Caller::Operator => Err(Refusal::new(
            StatusCode::FORBIDDEN,
            "this token opens only /squeeze/metrics and /squeeze/stats",
        )),
    }
}

/// The selection that a URL's parameters make, and the query among them.
fn selection(parameters: &str) -> Result<(Selection, Option<String>), Refusal> {
    let (mut selection, mut query) = (Selection::default(), None);
    for (name, value) in url::form_urlencoded::parse(parameters.as_bytes()) {
        match &*name {
            "lines" => {
                let given = Selection::parse_lines(&value).map_err(Refusal::bad_request)?;
                selection.more_lines.extend(given.line_ranges());
            }
            "bytes" => {
                let range = Selection::parse_range(&value).map_err(Refusal::bad_request)?;
                selection.bytes = Some(range);
            }
            "grep" => selection.grep = Some(value.into()),
            "context" => {
                let refuse = |_| Refusal::bad_request("`context` is a number of lines");
                selection.context = value.parse().map_err(refuse)?;
            }
            "query" => query = Some(value.into()),
            "pointer" => selection.pointer = Some(value.into()),
            _ => {
                let advice = "give `lines`, `bytes`, `grep`, `context`, `query` or `pointer`";
                return Err(Refusal::bad_request(advice));
            }
        }
    }
    if selection.context > 0 && selection.grep.is_none() {
        return Err(Refusal::bad_request("`context` goes with `grep`"));
    }
    Ok((selection, query))
}

async fn page(
    tenancy: Tenancy,
    tenant: Tenant,
    shows_projects: bool,
) -> Result<Response<Body>, Refusal> {
    let page = tokio::task::spawn_blocking(move || {
        tenancy
            .journal_to_read(tenant)
            .read()
            .map(|contents| squeeze_state::page(&Gain::local(contents), shows_projects))
    });
    let page = page.await.map_err(io::Error::from).flatten().map_err(|cause| {
        let message = format!("cannot read the statistics: {}", cause.kind());
        Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    })?;
    let mut response = reply::content("text/html; charset=utf-8", page.into());
    response.headers_mut().insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(PAGE_POLICY));
    Ok(response)
}

async fn original(
    id: String,
    selection: Selection,
    query: Option<String>,
    tenancy: Tenancy,
    tenant: Tenant,
) -> Result<Response<Body>, Refusal> {
    let expanded = tokio::task::spawn_blocking(move || {
        let (store, mut part) = (tenancy.store(tenant), Bounded::default());
        let id = Id::find(&store, &id).map_err(refusal)?;
        expand(&store, &id, &selection, &mut part).map_err(refusal)?;
        let text = if query.is_some() { answer(&part.0, query, &store)? } else { part.0 };
        if let Some(journal) = tenancy.journal(tenant) {
            journal.record(&[Event::expansion(Source::Expand, id, Size::of(&text))]);
        }
        Ok::<_, Refusal>(text)
    });
    let text = expanded.await.map_err(|error| refusal(Error::Stored(error.into())))??;
    Ok(reply::content("text/plain; charset=utf-8", text))
}

/// The lines of `part` that answer `query`, by the user's settings and rules.
fn answer(mut part: &[u8], query: Option<String>, store: &AnyStore) -> Result<Vec<u8>, Refusal> {
    let (config, rules) = squeeze_settings::load(None)
        .map_err(|error| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}")))?;
    let mut text = Vec::new();
    let (call, reader) = (Call::direct(&rules, None), Reader { query, ..Reader::default() });
    let shrinker = Shrinker::new(&config.settings, &rules, store);
    shrinker.shrink(&call, &reader, &mut part, &mut text).map_err(refusal)?;
    Ok(text)
}

fn refusal(error: Error) -> Refusal {
    let status = match error {
        Error::UnknownId(_) => StatusCode::NOT_FOUND,
        Error::BadSelection(_) | Error::Write(_) => StatusCode::BAD_REQUEST,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    Refusal::new(status, format!("{:#}", anyhow::Error::from(error)))
}

/// A buffer that refuses to outgrow [`MAX_BODY`].
#[derive(Default)]
struct Bounded(Vec<u8>);

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_BODY {
            return Err(io::Error::other(format!(
                "it is over {} MiB; give `lines`",
                MAX_BODY >> 20
            )));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
