//! Pointing an agent at the proxy, and keeping the proxy there.

use anyhow::{Context as _, Result};
use squeeze_proxy::relay::{CHATGPT_SUFFIX, base_url};
use squeeze_settings::home;

use super::daemon::Daemon;
use super::edit::Addition;
use super::service::Service;
use super::shell::Shell;
use super::survey::Survey;
use crate::endpoint::{Endpoint, Reach};
use crate::finders::{aider, claude, gemini, policy, reach};
use crate::profile::{Finder, Proxying};

/// A way through the proxy.
struct Link {
    url: String,
    /// The name and URL of the upstream that stands for the user's own base URL.
    upstream: Option<(String, String)>,
}

impl Survey<'_> {
    fn port(&self) -> u16 {
        self.settings.port.value.0
    }

    pub fn start_arguments(&self) -> String {
        format!("proxy start --quiet --port {}", self.port())
    }

    /// Gives whether the agent goes through the proxy.
    pub fn proxy(&mut self) -> Result<bool> {
        let agent = self.client;
        let Some(proxying) = &agent.profile().proxy else { return Ok(false) };
        let name = agent.name();
        let endpoints = match self.respecting_policy(reach(agent, self.context)?) {
            Reach::Through(endpoints) => endpoints,
            Reach::Unserved(why) => {
                self.note(format!("{name} does not go through the proxy, since {why}. Run setup again if that changes."));
                Vec::new()
            }
        };
        for endpoint in &endpoints {
            match self.link(endpoint, endpoints.len() > 1) {
                Ok(link) => self.point(proxying, endpoint, link)?,
                Err(why) => self.note(format!("{name} keeps its base URL, since {why}.")),
            }
        }
        let is_proxied = self.wants.proxied.contains(&self.client);
        if is_proxied {
            self.keep_alive()?;
            self.network()?;
        }
        Ok(is_proxied)
    }

    /// `reach`, unless the proxy would switch off a policy and the user has not accepted that.
    fn respecting_policy(&mut self, reach: Reach) -> Reach {
        let Some(sign) = policy::at_stake(self.client, self.context, &reach) else { return reach };
        if !self.wants.despite_policy.contains(&self.client) {
            return Reach::Unserved(policy::objection(sign));
        }
        let name = self.client.name();
        self.note(format!("As you asked, {name} goes through the proxy, and so does not fetch its organisation's managed settings."));
        reach
    }

    fn link(&self, endpoint: &Endpoint, is_one_of_many: bool) -> Result<Link, String> {
        let through = |name: &str, suffix: &str| base_url(self.port(), None, Some(name)) + suffix;
        let provider =
            if is_one_of_many { format!("-{}", endpoint.upstream) } else { String::new() };
        let name = endpoint.own_upstream(format!("{}{provider}-own", self.client.name()));
        if let Some(proxied) = endpoint.proxied() {
            if proxied.port != self.port() && Some(proxied.port) != self.record.port {
                return Err(format!("{} names another squeeze proxy", endpoint.key));
            }
            let upstream =
                self.settings.upstreams.value.0.get(&name).filter(|_| proxied.upstream == name);
            let url = match proxied.port == self.port() {
                _ if proxied.lacks_chatgpt_suffix() => through(&proxied.upstream, CHATGPT_SUFFIX),
                true => endpoint.current.clone().unwrap_or_default(),
                false => through(&proxied.upstream, &proxied.suffix),
            };
            return Ok(Link {
                url,
                upstream: upstream.map(|upstream| (name, upstream.to_string())),
            });
        }
        Ok(match endpoint.chained().transpose()? {
            None => Link { url: endpoint.default_url(self.port(), None), upstream: None },
            Some((own, _)) if own.is_loopback() && own.url().port() == Some(self.port()) => {
                Link { url: endpoint.current.clone().unwrap_or_default(), upstream: None }
            }
            Some(_) if self.context.variable("SQUEEZE_UPSTREAMS").is_some() => {
                return Err(
                    "SQUEEZE_UPSTREAMS would hide the upstream that stands for it".to_owned()
                );
            }
            Some((own, suffix)) => {
                Link { url: through(&name, suffix), upstream: Some((name, own.to_string())) }
            }
        })
    }

    fn point(&mut self, proxying: &Proxying, endpoint: &Endpoint, link: Link) -> Result<()> {
        let agent = self.client;
        let (context, key, url) = (self.context, endpoint.key.as_str(), link.url);
        let settings = agent.settings_file(context);
        self.wants.proxied.insert(self.client);
        if let Some((name, own)) = link.upstream {
            let file = home::settings_file().context("there is no home folder")?;
            self.want(&file, Addition::value(&["upstreams", &name], own));
        }
        match proxying.finder {
            Finder::ClaudeSettings => {
                self.want(&settings, Addition::value(&["env", key], url));
                if key != claude::BASE_URL {
                    // A cloud's base URL has none of the side effects.
                    return Ok(());
                }
                // Behind the user's own gateway it was off already, and may not work.
                let chosen = claude::variable(
                    context,
                    &claude::layers(agent, context)?,
                    claude::TOOL_SEARCH,
                );
                if chosen.as_deref().is_none_or(|value| value == "true") {
                    let is_needed = chosen.is_none() && endpoint.current.is_none();
                    self.keep(
                        &settings,
                        Addition::value(&["env", claude::TOOL_SEARCH], "true"),
                        is_needed,
                    );
                }
            }
            Finder::CodexProviders => {
                let provider = key
                    .strip_prefix("model_providers.")
                    .and_then(|rest| rest.strip_suffix(".base_url"));
                let at = provider
                    .map_or(vec![key], |provider| vec!["model_providers", provider, "base_url"]);
                self.want(&settings, Addition::value(&at, url));
            }
            Finder::GeminiEnvironment => self.point_gemini(&url)?,
            Finder::AiderOptions => {
                let entry = match key {
                    aider::OPENAI_BASE => Addition::value(&["openai-api-base"], url),
                    _ => Addition::item(&["set-env"], format!("{key}={url}")),
                };
                self.want(&settings, entry);
            }
        }
        self.note(&proxying.note);
        Ok(())
    }

    fn point_gemini(&mut self, url: &str) -> Result<()> {
        let (agent, context, key) = (self.client, self.context, gemini::BASE_URL);
        self.want(
            &gemini::own_env_file(agent, context),
            Addition::block(key, &format!("{key}={url}")),
        );
        // The environment overrides that file.
        let is_exported = context.variable(key).is_some_and(|value| value != url);
        if let Some(shell) = Shell::detect() {
            self.keep(&shell.file, shell.exporting(key, url), is_exported);
        }
        if is_exported {
            self.note(format!(
                "gemini goes through the proxy only once {key} is unset or is {url}."
            ));
        }
        let login = gemini::selected_login(agent, context)?;
        if login.as_deref().is_none_or(|login| login == gemini::KEY_LOGIN) {
            let entry = Addition::value(&["security", "auth", "selectedType"], gemini::KEY_LOGIN);
            self.keep(&agent.settings_file(context), entry, login.is_none());
        }
        Ok(())
    }

    fn keep_alive(&mut self) -> Result<()> {
        let daemon = Daemon::new(self.port())?;
        self.wants.port = Some(daemon.port);
        let arguments = self.start_arguments();
        match Shell::detect() {
            Some(shell) => self.want(&shell.file, shell.running(self.squeeze, &arguments)),
            None => self.note(format!(
                "Setup cannot edit your shell's start-up file. Add this to it: squeeze {arguments}"
            )),
        }
        if let Some(service) = Service::detect() {
            let definition = Addition::File {
                text: service.definition(self.squeeze, daemon.port, &daemon.log_file()),
            };
            if self.keep(&service.file, definition, service.is_usable()) {
                return Ok(());
            }
        }
        self.note("There is no service manager here, so the proxy starts with a shell or an agent, and not at login.");
        Ok(())
    }
}
