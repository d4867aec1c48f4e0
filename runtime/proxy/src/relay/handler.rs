//! The way of one request through the proxy.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use hyper::body::{Body as _, Bytes, Incoming};
use hyper::http::request::Parts;
use hyper::{Method, Request, Response, StatusCode};
use reqwest::Body;
use squeeze_model::{Model, RequestKey};
use squeeze_settings::{ModelApi, Settings};
use squeeze_state::{Tenant, gateway};
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, oneshot};
use tokio::task::JoinHandle;

use super::body::{self, Encoding, Outgoing};
use super::credentials::Credentials;
use super::endpoints::{Endpoints, tenant_of};
use super::forward::Forwarder;
use super::gate::{Caller, own_route};
use super::inspect::Inspection;
use super::metered::metered;
use super::recorder::Recorder;
use super::reply::Refusal;
use super::route::Route;
use super::signer::Signer;
use super::stats::{self, Stats};
use super::team::Team;
use super::tenancy::Tenancy;
use super::{Options, canary, editing, guard};
use crate::Tariff;
use crate::format::Format;
use crate::history::{Account, Context, Receipt, Restoration, Rewriter, Rewritten};

/// How many requests are rewritten at once, or on a gateway for each core, which bounds the memory of decoded copies.
const MAX_REWRITES: usize = 4;

pub(super) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// A request with a body, as the blocking pool gets it.
struct Conversation {
    tenant: Tenant,
    format: Option<Format>,
    /// Whether it has a signature that the proxy cannot make again.
    is_signed: bool,
    encoding: Encoding,
    bytes: Bytes,
    project: Option<PathBuf>,
    path: String,
    /// Whether the provider has just refused it as it was aged.
    retreats: bool,
    key: Option<RequestKey>,
}

/// A request that is ready to go.
struct Prepared {
    outgoing: Outgoing,
    inspection: Inspection,
    /// `None` if it is no part of the bill that `gain` reports.
    billing: Option<Billing>,
    /// Whether it asks the provider to clear old results.
    has_edit: bool,
    /// The request as it came, if the provider may yet refuse that, or how it has aged.
    retreat: Option<Conversation>,
}

/// What is left to do while a request is on its way. Its reply waits for this.
struct Chores {
    tenant: Tenant,
    restoration: Restoration,
    /// The body that was rewritten.
    body: Bytes,
    events: Vec<Account>,
    folder: Option<PathBuf>,
    problems: Vec<String>,
}

/// What turns the usage in a reply into a payment.
struct Billing {
    tenant: Tenant,
    tariff: Tariff,
    /// `None` if the request holds no result.
    receipt: Option<Receipt>,
}

pub(super) struct Handler {
    model: Option<Model>,
    options: Options,
    edits_context: bool,
    rewriter: Rewriter,
    rewrites: Arc<Semaphore>,
    forwarder: Forwarder,
    signer: Signer,
    endpoints: Endpoints,
    stats: Stats,
    recorder: Recorder,
    state: PathBuf,
    tenancy: Tenancy,
    team: Team,
}

impl Handler {
    pub fn new(
        options: Options,
        model: Option<Model>,
        state: &Path,
        settings: &Settings,
    ) -> anyhow::Result<Self> {
        let tenancy = Tenancy::new(state, settings, options.gate.is_some());
        let rewrites = MAX_REWRITES * options.gate.as_ref().map_or(1, |_| cores());
        Ok(Self {
            team: Team::new(&options, settings)?,
            edits_context: settings.context_editing.value
                && !settings.disabled.value
                && !options.dry_run,
            model,
            rewriter: Rewriter::on(tenancy.backend.clone(), squeeze_settings::load),
            rewrites: Arc::new(Semaphore::new(rewrites)),
            forwarder: Forwarder::default(),
            signer: Signer::default(),
            endpoints: Endpoints::new(state, options.dry_run, tenancy.clone()),
            recorder: Recorder::default(),
            tenancy,
            stats: Stats::default(),
            state: state.to_owned(),
            options,
        })
    }

    pub fn is_gateway(&self) -> bool {
        self.options.gate.is_some()
    }

    pub async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Response<Body> {
        let (head, body) = request.into_parts();
        let mut unread = Some(body);
        let answer = self.dispatch(head, &mut unread).await;
        if let Some(body) = unread {
            tokio::spawn(body::discard(body));
        }
        answer.unwrap_or_else(|refusal| {
            // Codex always tries a WebSocket first, and that is no news.
            if refusal.status != StatusCode::UPGRADE_REQUIRED {
                self.stats.counts().errors += 1;
                (self.options.log)(&refusal.message);
            }
            refusal.into_response()
        })
    }

    /// A refusal leaves in `unread` what is left of the request's body.
    async fn dispatch(
        self: &Arc<Self>,
        mut head: Parts,
        unread: &mut Option<Incoming>,
    ) -> Result<Response<Body>, Refusal> {
        guard::admit(&head, self.is_gateway())?;
        let caller = match &self.options.gate {
            Some(_) if own_route(&head) == Some("health") => {
                return Ok(self.endpoints.health_of_gateway().await);
            }
            Some(gate) => gate.admit(&mut head, &*self.options.log)?,
            None => Caller::Tenant(Tenant::User),
        };
        let is_post = head.method == Method::POST;
        match own_route(&head) {
            None => self.relay(tenant_of(caller)?, head, unread).await,
            Some(_) if is_post && self.is_gateway() && head.uri.path() == gateway::PATH => {
                let (tenant, mut request) = (tenant_of(caller)?, Vec::new());
                if let Some(incoming) = unread {
                    request = body::read(incoming).await?;
                }
                // An original that is not there is no error of an agent's request.
                Ok(self
                    .endpoints
                    .operate(tenant, request)
                    .await
                    .unwrap_or_else(Refusal::into_response))
            }
            Some(name) if is_post && !self.is_gateway() && name.starts_with("canary/") => {
                // Nor is a canary that fails.
                let answer = self.canary(&name["canary".len()..], &head, unread).await;
                Ok(answer.unwrap_or_else(Refusal::into_response))
            }
            Some(name) => self.endpoints.answer(name, caller, &head, &self.stats).await,
        }
    }

    async fn relay(
        self: &Arc<Self>,
        tenant: Tenant,
        mut head: Parts,
        unread: &mut Option<Incoming>,
    ) -> Result<Response<Body>, Refusal> {
        let credentials = Credentials::of(&head.headers, head.uri.query());
        let route = self.options.routes.route(&head.uri, &credentials)?;
        let has_own_secrets = || self.rewriter.has_own_secrets(route.project.as_deref());
        if let Some(onward) = self.team.onward(&route, &mut head, has_own_secrets)? {
            self.stats.counts().requests += 1;
            return self
                .forwarder
                .send(onward, head, unread.take().map(Body::wrap).unwrap_or_default())
                .await;
        }
        let format = Format::of_path(route.url.path());
        let Some(incoming) = unread.as_mut().filter(|incoming| !incoming.is_end_stream()) else {
            self.stats.counts().requests += 1;
            let signing = self.signer.admit(&self.options, &route, &head, &[]).await;
            signing.apply(&route, &mut head, &[])?;
            return self
                .forwarder
                .send(route, head, unread.take().map(Body::wrap).unwrap_or_default())
                .await;
        };
        let encoding = Encoding::of(&head.headers)?;
        let bytes = body::read(incoming).await?;
        let signing = self.signer.admit(&self.options, &route, &head, &bytes).await;
        let mut conversation = Conversation {
            tenant,
            format,
            is_signed: body::is_signed(&head) && !signing.is_allowed(),
            encoding,
            bytes: bytes.into(),
            project: route.project.clone().filter(|_| tenant == Tenant::User),
            path: route.url.path().to_owned(),
            retreats: false,
            key: self.model.as_ref().and_then(|_| request_key(format?, &route, &head)),
        };
        loop {
            let is_first_try = !conversation.retreats;
            let (ready, prepared) = oneshot::channel();
            let work = move |handler: &Self| match handler.prepare(conversation) {
                Ok((prepared, chores)) => {
                    // A client that has gone is no reason to leave the chores undone.
                    let _ = ready.send(Ok(prepared));
                    handler.finish(chores);
                }
                Err(refusal) => _ = ready.send(Err(refusal)),
            };
            let chores = self.start_on_blocking_pool(work).await;
            let Prepared { outgoing, inspection, billing, has_edit, retreat } =
                prepared.await.map_err(|_| unmasked())??;
            self.stats.counts().requests += u64::from(is_first_try);
            let mut head = head.clone();
            let body = outgoing.into_bytes(&mut head.headers);
            inspection.prepare(&mut head.headers);
            if has_edit {
                editing::add_beta(&mut head.headers);
            }
            signing.apply(&route, &mut head, &body)?;
            let response = self.forwarder.send(route.clone(), head, body.into()).await;
            let _ = chores.await;
            let response = signing.explain(response?).await?;
            let is_refused = [StatusCode::BAD_REQUEST, StatusCode::UNPROCESSABLE_ENTITY]
                .contains(&response.status());
            match retreat.filter(|_| is_refused) {
                Some(earlier) => conversation = Conversation { retreats: true, ..earlier },
                None => return self.reply(response, inspection, billing, route.url.path()).await,
            }
            (self.options.log)(match has_edit {
                true => "the provider refused a request with context editing, so it goes without",
                false => "the provider refused an aged request, so it goes again as it was before",
            });
        }
    }

    /// The response for the client, guarded, and with its usage recorded.
    async fn reply(
        self: &Arc<Self>,
        mut response: Response<Body>,
        inspection: Inspection,
        billing: Option<Billing>,
        path: &str,
    ) -> Result<Response<Body>, Refusal> {
        if let Some(Billing { tenant, tariff, receipt }) =
            billing.filter(|_| response.status().is_success())
        {
            let (this, runtime) = (Arc::clone(self), Handle::current());
            let settle = move |usage| {
                let settle = || receipt.and_then(|receipt| this.rewriter.settle(&receipt, usage));
                // The next request may go to another replica, so the reply ends only after this.
                let is_remote = this.tenancy.backend.is_remote();
                let charge = if is_remote { tokio::task::block_in_place(settle) } else { settle() };
                if let Some((usage, journal)) = usage.zip(this.tenancy.journal(tenant)) {
                    Recorder::record_payment(journal, &runtime, tariff, usage, charge);
                }
            };
            response = metered(response, Box::new(settle));
        }
        let this = Arc::clone(self);
        let report = move |refusal: &str| {
            this.stats.counts().errors += 1;
            (this.options.log)(refusal.trim_start_matches("squeeze: "));
        };
        inspection.apply(response, path, Box::new(report)).await
    }

    /// Answers with what a request to `path` would become, and sends it nowhere.
    async fn canary(
        self: &Arc<Self>,
        path: &str,
        head: &Parts,
        unread: &mut Option<Incoming>,
    ) -> Result<Response<Body>, Refusal> {
        self.endpoints.authorize_tenant(Caller::Tenant(Tenant::User), head)?;
        let unknown = || Refusal::bad_request("the path after /squeeze/canary is not valid");
        let (uri, format) = (path.parse().map_err(|_| unknown())?, Format::of_path(path));
        let route = self.options.routes.route(&uri, &Credentials::of(&Default::default(), None))?;
        let (upstream, project) = (route.upstream.to_string(), route.project);
        let bytes = body::read(unread.as_mut().ok_or_else(unknown)?).await?;
        let answer = self
            .start_on_blocking_pool(move |handler| {
                let context =
                    Context { project, dry_run: handler.options.dry_run, ..Context::default() };
                canary::answer(&handler.state, format, &bytes, &context, &upstream)
            })
            .await;
        answer.await.map_err(|_| unmasked())?
    }

    /// Keeps slow work from holding up the streams of other clients.
    async fn start_on_blocking_pool<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> JoinHandle<T> {
        let (this, permit) = (Arc::clone(self), Arc::clone(&self.rewrites).acquire_owned().await);
        tokio::task::spawn_blocking(move || {
            let _held = permit;
            work(&this)
        })
    }

    /// The body to send, in the encoding that it came in, and what to read in the response.
    fn prepare(&self, conversation: Conversation) -> Result<(Prepared, Chores), Refusal> {
        let started = Instant::now();
        let Conversation { tenant, format, is_signed, encoding, retreats, .. } = conversation;
        let picker = self.model.as_ref().map(|model| model.picker(conversation.key.as_ref()));
        let context = Context {
            tenant,
            project: conversation.project.clone(),
            path: &conversation.path,
            dry_run: self.options.dry_run,
            masks_only: is_signed,
            retreats,
            picker: picker.as_ref().map(|picker| picker as _),
            ..Context::default()
        };
        let came = encoding.decode(&conversation.bytes)?;
        let may_edit =
            self.edits_context && format == Some(Format::Anthropic) && !is_signed && !retreats;
        let edited = may_edit.then(|| editing::with_edit(&came)).flatten().map(Bytes::from);
        let has_edit = edited.is_some();
        let plain = edited.clone().unwrap_or(came);
        let (rewritten, restoration) = self.rewriter.rewrite_unrestored(format, &plain, &context);
        self.stats.counts().rewrite_seconds += started.elapsed().as_secs_f64();
        if rewritten.must_wait {
            let message = "the shared state is down, and this model would refuse its history whole; try again";
            return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message));
        }
        if is_signed && rewritten.body.is_some() {
            return Err(body::cannot_sign());
        }
        if let Some(cause) = picker.as_ref().and_then(|picker| picker.failure()) {
            (self.options.log)(&format!("the rules alone chose the lines: {cause}"));
        }
        let Rewritten {
            body,
            oversight,
            has_masked_signed_history,
            receipt,
            tariff,
            events,
            problems,
            working_folder,
            ..
        } = rewritten;
        let folder = context.project.or(working_folder);
        let chores = Chores { tenant, restoration, body: plain, events, folder, problems };
        let (outgoing, retreat) = match body.map(Bytes::from).or(edited) {
            Some(plain) => {
                let outgoing =
                    encoding.encode(plain).map_err(|_| unsent("compressing the request failed"))?;
                let may_retreat =
                    has_edit || receipt.as_ref().is_some_and(Receipt::has_untried_ageing);
                (outgoing, may_retreat.then_some(conversation))
            }
            None => (Outgoing::AsItCame(conversation.bytes), None),
        };
        let inspection = Inspection { oversight, has_masked_signed_history };
        let billing = tariff.filter(|_| !self.options.dry_run).map(|tariff| Billing {
            tenant,
            tariff,
            receipt,
        });
        Ok((Prepared { outgoing, inspection, billing, has_edit, retreat }, chores))
    }

    fn finish(&self, chores: Chores) {
        let Chores { tenant, restoration, body, events, folder, mut problems } = chores;
        let journal = self.tenancy.journal(tenant);
        self.recorder.record(journal.as_deref(), &events, folder.as_deref(), &self.stats);
        problems.extend(restoration.run(&body).err());
        let saving = stats::saving(&events, self.options.dry_run);
        problems.iter().chain(&saving).for_each(|line| (self.options.log)(line));
    }
}

/// The key that the model fallback may borrow, if the settings let it.
fn request_key(format: Format, route: &Route<'_>, head: &Parts) -> Option<RequestKey> {
    let api = match format {
        Format::Anthropic => ModelApi::Anthropic,
        Format::OpenAiChat | Format::OpenAiResponses => ModelApi::OpenAi,
        Format::Gemini => ModelApi::Gemini,
        Format::Ollama | Format::Converse => return None,
    };
    RequestKey::of(api, route.upstream.url().as_str(), |name| head.headers.get(name)?.to_str().ok())
}

fn unmasked() -> Refusal {
    unsent("masking the request failed")
}

fn unsent(cause: &str) -> Refusal {
    Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, format!("{cause}, so it was not sent"))
}
