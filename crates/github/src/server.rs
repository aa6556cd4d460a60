//! Where a GitHub is: github.com, a data-residency host, or an Enterprise Server.

use std::net::IpAddr;

use ureq::http::Uri;

use crate::remote::Place;
use crate::{Error, Remote, Result, Surroundings, setting};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Server {
    pub(crate) api: String,
    pub(crate) web: Origin,
    /// Whether the environment's tokens are meant for this server.
    pub(crate) is_named: bool,
}

impl Server {
    /// The one that `GITHUB_API_URL` or `GH_HOST` names; else github.com.
    pub fn named(around: &dyn Surroundings) -> Result<Self> {
        if let Some(api) = setting(around, "GITHUB_API_URL") {
            return Self::with_api(&api);
        }
        let host = setting(around, "GH_HOST").unwrap_or_else(|| "github.com".to_owned());
        let web = if host.contains("://") { host } else { format!("https://{host}") };
        Ok(Self { is_named: true, ..Self::with_web(&web, "GH_HOST")? })
    }

    /// The one that serves `remote`, unless `GITHUB_API_URL` overrules it.
    pub fn of(remote: &Remote, around: &dyn Surroundings) -> Result<Self> {
        let named = Self::named(around)?;
        match &remote.place {
            _ if setting(around, "GITHUB_API_URL").is_some() => Ok(named),
            Place::Alias => Ok(named),
            Place::Folder => {
                Err(Error::Address("the remote is a folder, not a repository on GitHub".to_owned()))
            }
            Place::Host(web) => {
                let server = Self::with_web(web, "the remote")?;
                Ok(if server.web == named.web { named } else { server })
            }
        }
    }

    /// Such as `github.com`, with its port if that is not the usual one.
    pub fn host(&self) -> String {
        self.web.authority()
    }

    /// Such as `https://github.com`.
    pub fn web(&self) -> String {
        self.web.url()
    }

    pub(crate) fn is_enterprise(&self) -> bool {
        !is_cloud(&self.web.host)
    }

    fn with_api(api: &str) -> Result<Self> {
        let mut web = Origin::safe(api, "GITHUB_API_URL")?;
        if let Some(host) = web.host.strip_prefix("api.").filter(|host| is_cloud(host)) {
            web.host = host.to_owned();
        }
        Ok(Self { api: api.trim_end_matches('/').to_owned(), web, is_named: true })
    }

    fn with_web(url: &str, source: &str) -> Result<Self> {
        let mut web = Origin::safe(url, source)?;
        if matches!(web.host.as_str(), "www.github.com" | "ssh.github.com") {
            web.host = "github.com".to_owned();
        }
        let api = match is_cloud(&web.host) {
            true => format!("https://api.{}", web.host),
            false => format!("{}/api/v3", web.url()),
        };
        Ok(Self { api, web, is_named: false })
    }
}

fn is_cloud(host: &str) -> bool {
    host == "github.com" || host.ends_with(".ghe.com")
}

/// Two URLs are on the same server if they agree in all of this.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Origin {
    is_secure: bool,
    host: String,
    port: Option<u16>,
}

impl Origin {
    /// `None` for anything but an HTTP address without a user or password.
    pub(crate) fn of(url: &str) -> Option<Self> {
        let uri: Uri = url.parse().ok()?;
        let authority = uri.authority().filter(|authority| !authority.as_str().contains('@'))?;
        let (is_secure, usual_port) = match uri.scheme_str()? {
            "https" => (true, 443),
            "http" => (false, 80),
            _ => return None,
        };
        let port = authority.port_u16().filter(|port| *port != usual_port);
        Some(Self { is_secure, host: authority.host().to_ascii_lowercase(), port })
    }

    /// One that nobody can listen in on. The error does not repeat `url`, which may hold a password.
    pub(crate) fn safe(url: &str, source: &str) -> Result<Self> {
        match Self::of(url) {
            Some(origin) if origin.is_secure || origin.is_loopback() => Ok(origin),
            Some(origin) => Err(Error::Address(format!(
                "{source} names {}, and plain http is used only on loopback",
                origin.url()
            ))),
            None => Err(Error::Address(format!(
                "{source} is not an https address without a user or password"
            ))),
        }
    }

    pub(crate) fn is_loopback(&self) -> bool {
        let address = self.host.trim_matches(['[', ']']).parse::<IpAddr>();
        self.host == "localhost" || address.is_ok_and(|address| address.is_loopback())
    }

    fn authority(&self) -> String {
        self.port.map_or_else(|| self.host.clone(), |port| format!("{}:{port}", self.host))
    }

    fn url(&self) -> String {
        format!("{}://{}", if self.is_secure { "https" } else { "http" }, self.authority())
    }
}
