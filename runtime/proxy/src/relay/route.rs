//! Choosing where a request goes. It is a pure function of the path, the keys and the settings.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use hyper::Uri;
use squeeze_settings::{Upstream, Upstreams, Value};
use url::Url;

use super::clouds::{self, BEDROCK, VERTEX};
use super::credentials::{Credentials, PROVIDERS, Provider};
use super::reply::Refusal;

/// The upstream of requests without a real key.
pub(super) const LOCAL: &str = "local";
/// The built-in upstreams that no key selects.
const OTHERS: [(&str, &str); 2] =
    [(LOCAL, "http://127.0.0.1:11434"), ("chatgpt", "https://chatgpt.com/backend-api/codex")];

/// Codex uses all of a ChatGPT login's routes only if its base URL ends in this. The upstream
/// `chatgpt` stands for that path too, so it is dropped after that name.
pub const CHATGPT_SUFFIX: &str = "/backend-api/codex";

/// The base URL to give an agent: `http://127.0.0.1:PORT[/p/PROJECT][/u/NAME]`.
///
/// `project` is an absolute path. It is spelled out, in base64url, so that the URL stays valid
/// without any state; one that is not Unicode is left out.
pub fn base_url(port: u16, project: Option<&Path>, upstream: Option<&str>) -> String {
    let project = project.and_then(Path::to_str).map(|it| BASE64_URL_SAFE_NO_PAD.encode(it));
    let project = project.map(|it| format!("/p/{it}")).unwrap_or_default();
    let upstream = upstream.map(|it| format!("/u/{it}")).unwrap_or_default();
    format!("http://127.0.0.1:{port}{project}{upstream}")
}

/// Where one request goes.
#[derive(Clone, Debug)]
pub(super) struct Route<'a> {
    pub upstream: Cow<'a, Upstream>,
    /// Whether the upstream is Amazon Bedrock, by its host or by its name.
    pub is_bedrock: bool,
    /// It may hold a key, so it is never shown.
    pub url: Url,
    pub project: Option<PathBuf>,
}

impl<'a> Route<'a> {
    /// To the same path on a gateway, which is not told the project's folder.
    pub fn through(gateway: &'a Upstream, uri: &Uri) -> Result<Self, Refusal> {
        let path = take_prefix(uri.path(), "/p/").1;
        let url = join(gateway.url(), path, uri.query())?;
        Ok(Self { upstream: Cow::Borrowed(gateway), is_bedrock: false, url, project: None })
    }
}

/// The upstreams in force.
#[derive(Clone, Debug)]
pub struct Routes {
    named: BTreeMap<String, Upstream>,
    only: Option<Upstream>,
}

impl Routes {
    /// The built-in upstreams with the user's over them. `only` takes all traffic, if given.
    pub fn new(configured: &Upstreams, only: Option<Upstream>) -> Self {
        let built_in =
            PROVIDERS.iter().map(|it| (it.name, it.url)).chain(OTHERS).map(|(name, url)| {
                (name.to_owned(), Upstream::from_text(url).expect("built-in upstreams are URLs"))
            });
        Self { named: built_in.chain(configured.0.clone()).collect(), only }
    }

    /// The upstream behind `/u/NAME`; `None` if it is a cloud, whose server depends on the request.
    /// The error says how to add one.
    pub fn named(&self, name: &str) -> Result<Option<&Upstream>, String> {
        let upstream = self.named.get(name);
        if upstream.is_none() && ![BEDROCK, VERTEX].contains(&name) {
            let (name, known) =
                (if Upstreams::is_name(name) { name } else { "NAME" }, self.names());
            return Err(format!(
                "no upstream has that name; use one of {known}, or {}",
                how_to_add(name)
            ));
        }
        Ok(self.only.as_ref().or(upstream))
    }

    fn names(&self) -> String {
        let names = self.named.keys().map(String::as_str).chain([BEDROCK, VERTEX]);
        Vec::from_iter(names.collect::<BTreeSet<_>>()).join(", ")
    }

    /// Whether one upstream takes all traffic.
    pub(super) fn has_only_one(&self) -> bool {
        self.only.is_some()
    }

    /// An upstream in use that is `port` on this machine.
    pub(super) fn leading_to(&self, port: u16) -> Option<&Upstream> {
        let mut in_use = self.named.values().map(|it| self.only.as_ref().unwrap_or(it));
        in_use.find(|it| it.is_loopback() && it.url().port_or_known_default() == Some(port))
    }

    pub(super) fn route(&self, uri: &Uri, keys: &Credentials) -> Result<Route<'_>, Refusal> {
        let (project, path) = take_prefix(uri.path(), "/p/");
        let project = project.map(decode_project).transpose()?;
        let (name, path) = take_prefix(path, "/u/");
        let (region, path) =
            if name == Some(BEDROCK) { clouds::take_aws_region(path) } else { (None, path) };
        let path =
            path.strip_prefix(CHATGPT_SUFFIX).filter(|_| name == Some("chatgpt")).unwrap_or(path);
        let fixed = match (name, &self.only) {
            (Some(name), _) => self.named(name).map_err(Refusal::bad_request)?,
            (None, Some(only)) => Some(only),
            (None, None) => Some(self.by_key(keys)?),
        };
        let upstream = match (fixed, name) {
            (Some(upstream), _) => Ok(Cow::Borrowed(upstream)),
            (None, Some(VERTEX)) => clouds::vertex(path).map(Cow::Owned),
            (None, _) => {
                clouds::bedrock(keys.aws_region.as_deref().or(region), path).map(Cow::Owned)
            }
        };
        let upstream = upstream.map_err(Refusal::bad_request)?;
        let is_at_bedrock = clouds::is_bedrock_server(&upstream);
        let owner = upstream.url().host_str().and_then(Provider::at);
        if (owner.is_some() || is_at_bedrock)
            && let Some(issuer) = keys.issuers.iter().flatten().find(|key| Some(**key) != owner)
        {
            return Err(Refusal::bad_request(format!(
                "this request holds a key from {0}, so it was not sent to {upstream}; \
                 change the key, or use the base URL /u/{0}",
                issuer.name
            )));
        }
        let is_bedrock = is_at_bedrock || name.is_some_and(clouds::is_bedrock_name);
        Ok(Route { url: join(upstream.url(), path, uri.query())?, upstream, is_bedrock, project })
    }

    fn by_key(&self, keys: &Credentials) -> Result<&Upstream, Refusal> {
        match keys.issuers[..] {
            [] => Ok(&self.named[LOCAL]),
            [first @ Some(issuer), ..] if keys.issuers.iter().all(|it| *it == first) => {
                Ok(&self.named[issuer.name])
            }
            _ => Err(Refusal::bad_request(format!(
                "cannot tell which provider this request's key is for, so it was not sent. \
                 Put /u/NAME after the port in the base URL, where NAME is one of {}; \
                 for another server, {}",
                self.names(),
                how_to_add("NAME")
            ))),
        }
    }
}

fn how_to_add(name: &str) -> String {
    format!(
        "add `upstreams.{name} = \"https://HOST\"` to squeeze's config.toml and restart the proxy"
    )
}

/// Splits `PREFIX VALUE /REST` into the value and `/REST`.
fn take_prefix<'a>(path: &'a str, prefix: &str) -> (Option<&'a str>, &'a str) {
    let Some(rest) = path.strip_prefix(prefix) else { return (None, path) };
    let (value, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    (Some(value), rest)
}

fn decode_project(id: &str) -> Result<PathBuf, Refusal> {
    let path = BASE64_URL_SAFE_NO_PAD.decode(id).ok().and_then(|it| String::from_utf8(it).ok());
    path.map(PathBuf::from).filter(|it| it.is_absolute()).ok_or_else(|| {
        Refusal::bad_request("the part after /p/ names no folder; `squeeze proxy url` prints it")
    })
}

/// Puts `path` under `base`. A `/v1` that ends the one and starts the other is written once.
fn join(base: &Url, path: &str, query: Option<&str>) -> Result<Url, Refusal> {
    let mut root = base.path().trim_end_matches('/');
    if path.starts_with("/v1/") {
        root = root.strip_suffix("/v1").unwrap_or(root);
    }
    let mut url = base.clone();
    url.set_path(&format!("{root}{path}"));
    url.set_query(query);
    if !Path::new(url.path()).starts_with(root) {
        return Err(Refusal::bad_request("the path leaves the upstream's base URL"));
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use hyper::HeaderMap;

    use super::*;

    type Headers<'a> = &'a [(&'static str, &'a str)];

    fn routes(only: Option<&str>) -> Routes {
        let configured = Upstreams::from_text("work=https://gateway.example/llm/v1/").unwrap();
        Routes::new(&configured, only.map(|it| Upstream::from_text(it).unwrap()))
    }

    fn credentials(uri: &Uri, headers: Headers<'_>) -> Credentials {
        let pairs = headers.iter().map(|(name, it)| (name.parse().unwrap(), it.parse().unwrap()));
        Credentials::of(&pairs.collect::<HeaderMap>(), uri.query())
    }

    fn target(routes: &Routes, path: &str, headers: Headers<'_>) -> Result<String, String> {
        let uri = path.parse().unwrap();
        let route = routes.route(&uri, &credentials(&uri, headers));
        route.map(|it| it.url.into()).map_err(|it| it.message)
    }

    #[test]
    fn a_bare_path_follows_an_unmistakable_key() {
        let cases: [(Headers<'_>, &str); 8] = [
            (&[("x-api-key", "sk-ant-api03-a")], "https://api.anthropic.com"),
            (&[("authorization", "bearer sk-ant-oat01-a")], "https://api.anthropic.com"),
            (&[("authorization", "Bearer sk-proj-a")], "https://api.openai.com"),
            (&[("authorization", "Bearer sk-or-v1-a")], "https://openrouter.ai/api"),
            (&[("x-goog-api-key", "AIzaA")], "https://generativelanguage.googleapis.com"),
            (&[("x-api-key", "dummy"), ("api-key", "sk-proj-a")], "https://api.openai.com"),
            (&[("authorization", "Bearer ollama")], "http://127.0.0.1:11434"),
            (&[], "http://127.0.0.1:11434"),
        ];
        for (headers, base) in cases {
            assert_eq!(target(&routes(None), "/v1/x?a=b", headers), Ok(format!("{base}/v1/x?a=b")));
        }
        let in_query = target(&routes(None), "/v1beta/models?key=AIzaA", &[]).unwrap();
        assert_eq!(in_query, "https://generativelanguage.googleapis.com/v1beta/models?key=AIzaA");
    }

    #[test]
    fn any_other_key_is_refused_with_the_setting_to_add() {
        let cases: [Headers<'_>; 5] = [
            &[("authorization", "Bearer sk-0123456789abcdef")],
            &[("authorization", "Basic dXNlcjpwYXNz")],
            &[("x-api-key", "sk-ant-a"), ("authorization", "Bearer sk-proj-a")],
            &[("x-api-key", "sk-ant-a"), ("authorization", "Bearer gateway-token")],
            &[("x-api-key", "sk-ant-a"), ("x-api-key", "second-key")],
        ];
        for headers in cases {
            let message = target(&routes(None), "/v1/chat/completions", headers).unwrap_err();
            assert!(message.contains("upstreams.NAME"), "{message}");
            assert!(headers.iter().all(|(_, key)| !message.contains(key)), "{message}");
        }
    }

    #[test]
    fn a_key_never_reaches_another_provider() {
        let keys = ["sk-ant-a", "AIzaA", "sk-proj-a", "sk-or-v1-a"];
        for (issuer, key) in PROVIDERS.iter().zip(keys) {
            for (name, owner) in
                PROVIDERS.iter().map(|it| (it.name, it.name)).chain([("chatgpt", "openai")])
            {
                let sent = target(&routes(None), &format!("/u/{name}/x"), &[("x-api-key", key)]);
                assert_eq!(sent.is_ok(), issuer.name == owner, "{key} to {name}");
            }
        }
        let forced = routes(Some("https://eu.api.openai.com"));
        assert!(target(&forced, "/v1/messages", &[("x-api-key", "sk-ant-a")]).is_err());
    }

    #[test]
    fn a_name_binds_the_upstream() {
        let key: Headers<'_> = &[("authorization", "Bearer sk-abc")];
        let to = |path| target(&routes(None), path, key);
        assert_eq!(to("/u/work/models").unwrap(), "https://gateway.example/llm/v1/models");
        assert_eq!(to("/u/work/v1/models").unwrap(), "https://gateway.example/llm/v1/models");
        assert_eq!(
            to("/u/chatgpt/responses").unwrap(),
            "https://chatgpt.com/backend-api/codex/responses"
        );
        assert_eq!(to("/u/chatgpt/backend-api/codex/responses"), to("/u/chatgpt/responses"));
        assert_eq!(
            to("/u/openai//other.example/").unwrap(),
            "https://api.openai.com//other.example/"
        );
        assert!(to("/u/wrok/models").unwrap_err().contains("upstreams.wrok"));
        assert!(to("/u/work/../admin").unwrap_err().contains("leaves"));
    }

    #[test]
    fn a_cloud_s_server_is_that_of_the_request_s_region() {
        let signed = |region| {
            let scope = format!("Credential=AKID/20270101/{region}/bedrock/aws4_request");
            format!("AWS4-HMAC-SHA256 {scope}, SignedHeaders=host, Signature=00")
        };
        let to = |path: &str, key: &str| target(&routes(None), path, &[("authorization", key)]);
        let in_paris = "https://bedrock-runtime.eu-west-3.amazonaws.com/model/m%3A0/invoke";
        for (base, key) in [
            ("/u/bedrock/eu-west-3", "Bearer ABSK".to_owned()),
            ("/u/bedrock", signed("eu-west-3")),
            ("/u/bedrock/us-east-1", signed("eu-west-3")),
        ] {
            assert_eq!(to(&format!("{base}/model/m%3A0/invoke"), &key).unwrap(), in_paris);
        }
        assert_eq!(
            to("/u/bedrock/inference-profiles", &signed("us-gov-west-1")).unwrap(),
            "https://bedrock.us-gov-west-1.amazonaws.com/inference-profiles"
        );
        for key in ["Bearer ABSK".to_owned(), signed("s3"), signed("s3-us-west-2"), signed("a.b#")]
        {
            assert!(to("/u/bedrock/model/m/invoke", &key).unwrap_err().contains("no AWS region"));
        }
        assert!(to("/u/bedrock/us-east-1/x", "Bearer sk-ant-a").unwrap_err().contains("anthropic"));

        for (location, server) in [
            ("global", "aiplatform"),
            ("eu", "aiplatform.eu.rep"),
            ("us-east5", "us-east5-aiplatform"),
        ] {
            let path =
                format!("/v1/projects/p/locations/{location}/publishers/a/models/m:rawPredict");
            let sent = to(&format!("/u/vertex{path}"), "Bearer ya29.a").unwrap();
            assert_eq!(sent, format!("https://{server}.googleapis.com{path}"));
        }
        assert!(to("/u/vertex/v1/locations/a.example%23/x", "").unwrap_err().contains("location"));
    }

    #[test]
    fn bedrock_is_known_by_its_host_or_name() {
        for (name, url, is_bedrock) in [
            ("work", "https://bedrock-runtime-fips.us-east-1.amazonaws.com", true),
            ("work", "https://vpce-0a-b.bedrock-runtime.us-east-1.vpce.amazonaws.com", true),
            ("bedrock-work", "https://gateway.example", true),
            ("bedrocks", "https://gateway.example", false),
            ("work", "https://bedrock-runtime.s3.amazonaws.com", false),
            ("work", "https://bedrock-runtime.us-east-1.amazonaws.com.example", false),
        ] {
            let routes =
                Routes::new(&Upstreams::from_text(&format!("{name}={url}")).unwrap(), None);
            let route = routes.route(&format!("/u/{name}/x").parse().unwrap(), &Default::default());
            assert_eq!(route.unwrap().is_bedrock, is_bedrock, "{name} {url}");
        }
    }

    #[test]
    fn one_upstream_can_take_everything() {
        for path in ["/v1/messages", "/u/openai/v1/messages"] {
            let sent = target(&routes(Some("http://localhost:9")), path, &[("x-api-key", "sk-a")]);
            assert_eq!(sent.unwrap(), "http://localhost:9/v1/messages");
        }
    }

    #[test]
    fn a_base_url_carries_its_project() {
        let (routes, folder) = (routes(None), std::env::temp_dir().join("café & co?"));
        let uri: Uri = (base_url(1, Some(&folder), Some("work")) + "/models").parse().unwrap();
        let route = routes.route(&uri, &Credentials::default()).unwrap();
        assert_eq!((route.project, route.url.path()), (Some(folder), "/llm/v1/models"));
        assert!(target(&routes, "/p/app/v1/messages", &[]).unwrap_err().contains("no folder"));
    }
}
