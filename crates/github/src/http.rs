//! One request and its reply. Redirects and statuses are left to the caller, who knows what may be sent where.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{Method, Request, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use crate::server::Origin;
use crate::{Error, Result};

pub(crate) type Reply = ureq::http::Response<Body>;

/// Room for the largest blob that GitHub serves, 100 MB, in Base64.
const LARGEST_REPLY: u64 = 160 << 20;

pub(crate) fn agent(origin: &Origin) -> Agent {
    let seconds = |count| Some(Duration::from_secs(count));
    let config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .user_agent(concat!("truegreen/", env!("CARGO_PKG_VERSION")))
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_resolve(seconds(30))
        .timeout_connect(seconds(30))
        .timeout_per_read(seconds(60))
        .timeout_per_write(seconds(60))
        .timeout_global(seconds(1800));
    // A proxy would see a plain request whole, and has a loopback of its own.
    if origin.is_loopback() { config.proxy(None) } else { config }.build().new_agent()
}

#[derive(Clone)]
pub(crate) struct Call {
    pub method: Method,
    pub url: String,
    body: Option<Value>,
    /// For messages: the method and the first URL's path. A redirect's link can be a secret.
    pub name: String,
}

impl Call {
    pub(crate) fn get(url: String) -> Self {
        Self::new(Method::GET, url, None)
    }

    pub(crate) fn post(url: String, body: Value) -> Self {
        Self::new(Method::POST, url, Some(body))
    }

    pub(crate) fn patch(url: String, body: Value) -> Self {
        Self::new(Method::PATCH, url, Some(body))
    }

    fn new(method: Method, url: String, body: Option<Value>) -> Self {
        let name = format!("{method} {}", url.parse::<Uri>().unwrap_or_default().path());
        Self { method, url, body, name }
    }

    pub(crate) fn send(&self, agent: &Agent, headers: &[(&str, &str)]) -> Result<Reply> {
        let request = Request::builder().method(&self.method).uri(&self.url);
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let unsendable = |error| Error::Address(format!("{} cannot be sent: {error}", self.name));
        let reply = match &self.body {
            Some(body) => {
                let request = request.header("Content-Type", "application/json");
                agent.run(request.body(body.to_string()).map_err(unsendable)?)
            }
            None => agent.run(request.body(()).map_err(unsendable)?),
        };
        reply.map_err(|error| self.lost(error))
    }

    pub(crate) fn read<T: DeserializeOwned>(&self, reply: Reply) -> Result<T> {
        let body = reply.into_body().into_with_config().limit(LARGEST_REPLY);
        let bytes = body.read_to_vec().map_err(|error| self.lost(error))?;
        serde_json::from_slice(&bytes)
            .map_err(|error| Error::bad_reply(&self.name, one_line(&error.to_string())))
    }

    pub(crate) fn lost(&self, error: ureq::Error) -> Error {
        match error {
            ureq::Error::BadUri(_) => Error::bad_reply(&self.name, "its address is malformed"),
            ureq::Error::BodyExceedsLimit(_) => Error::bad_reply(&self.name, error),
            _ => Error::Unavailable { call: self.name.clone(), why: error.to_string() },
        }
    }
}

pub(crate) fn header<'a>(reply: &'a Reply, name: &str) -> Option<&'a str> {
    reply.headers().get(name)?.to_str().ok()
}

/// The target of `rel="next"` in a `Link` header.
pub(crate) fn next_page(links: &str) -> Option<&str> {
    let mut links = links.split('<').filter_map(|link| link.split_once('>'));
    links.find(|(_, parameters)| parameters.contains("rel=\"next\"")).map(|(url, _)| url)
}

/// A server's words, made fit for a terminal.
pub(crate) fn one_line(text: &str) -> String {
    let letters = text.trim().chars().take(500);
    letters.map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}
