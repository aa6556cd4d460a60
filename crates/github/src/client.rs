//! Authorised calls about one repository: redirects, paging, and writes that must not happen twice.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::time::Duration;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use ureq::Agent;
use ureq::http::Method;

use crate::http::{self, Call, Reply};
use crate::retry::{self, Repeat, Setback};
use crate::server::Origin;
use crate::token::Token;
use crate::{Error, Result, Server, Slug, Surroundings};

const MOST_REDIRECTS: usize = 5;
const MOST_PAGES: usize = 100;

/// GitHub asks for a second between writes when there are many.
const UNPACED_WRITES: u32 = 10;

#[derive(Debug, Clone, Deserialize)]
pub struct Repository {
    /// Its present name, which differs from the one asked for after a rename.
    #[serde(rename = "full_name")]
    pub slug: Slug,
    pub default_branch: String,
    #[serde(rename = "html_url")]
    pub url: String,
    #[serde(default)]
    pub archived: bool,
}

pub struct Client<'a> {
    pub(crate) api: Api<'a>,
    repository: Repository,
}

impl<'a> Client<'a> {
    /// Finds a token, and proves it by reading the repository.
    pub fn connect(server: &Server, slug: &Slug, around: &'a dyn Surroundings) -> Result<Self> {
        let origin = Origin::safe(&server.api, "the API's address")?;
        let (agent, token) = (http::agent(&origin), Token::find(server, around)?);
        let root = server.api.clone();
        let mut api = Api { around, root, origin, agent, token, writes: Cell::new(0) };
        let call = Call::get(format!("{}/repos/{slug}", api.root));
        let repository = match (api.json(&call, Repeat::Freely), api.token.kept_in.take()) {
            (Err(Error::Unauthorized(_)), Some(file)) => {
                around.tell("GitHub no longer accepts the token from an earlier sign-in");
                fs_err::remove_file(file)?;
                api.token = Token::sign_in(server, around)?;
                api.json(&call, Repeat::Freely)?
            }
            (repository, _) => repository?,
        };
        Ok(Self { api, repository })
    }

    pub fn repository(&self) -> &Repository {
        &self.repository
    }

    /// The token itself, for Git to sign in to this same server with.
    pub fn password(&self) -> &str {
        &self.api.token.secret
    }

    pub(crate) fn url(&self, path: &str) -> String {
        format!("{}/repos/{}/{path}", self.api.root, self.repository.slug)
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.api.json(&Call::get(self.url(path)), Repeat::Freely)
    }

    /// `None` for a 404.
    pub(crate) fn find<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        match self.get(path) {
            Err(error) if error.status() == Some(404) => Ok(None),
            found => found.map(Some),
        }
    }

    /// Hands `take` each item of a list, fetching pages until it has had enough.
    pub(crate) fn each<T: DeserializeOwned>(
        &self,
        path: &str,
        mut take: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<()> {
        let separator = if path.contains('?') { '&' } else { '?' };
        let mut call = Call::get(self.url(&format!("{path}{separator}per_page=100")));
        for _ in 0..MOST_PAGES {
            let (next, items) = self.api.exchange(&call, Repeat::Freely, |reply| {
                let next = http::header(&reply, "link").and_then(http::next_page);
                Ok((next.map(str::to_owned), call.read::<Vec<T>>(reply)?))
            })?;
            let wants_more = items.into_iter().try_for_each(&mut take).is_continue();
            let Some(next) = next.filter(|_| wants_more) else { return Ok(()) };
            if !self.api.is_at(&next) {
                return Err(Error::bad_reply(&call.name, "its next page is on another host"));
            }
            call.url = next;
        }
        Err(Error::bad_reply(&call.name, format!("it has over {MOST_PAGES} pages")))
    }

    pub(crate) fn all<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.each(path, |item| {
            items.push(item);
            ControlFlow::Continue(())
        })?;
        Ok(items)
    }

    /// For a write that does no harm if it happens twice.
    pub(crate) fn post<T: DeserializeOwned>(&self, path: &str, body: Value) -> Result<T> {
        self.api.json(&Call::post(self.url(path), body), Repeat::Freely)
    }

    pub(crate) fn patch(&self, path: &str, body: Value) -> Result<()> {
        self.api.json::<IgnoredAny>(&Call::patch(self.url(path), body), Repeat::Freely).map(drop)
    }

    /// For a write that must happen once. When its reply is lost, or says that the thing may exist, `look_up` decides.
    pub(crate) fn create<T: DeserializeOwned>(
        &self,
        path: &str,
        body: Value,
        look_up: impl Fn() -> Result<Option<T>>,
    ) -> Result<Creation<T>> {
        let call = Call::post(self.url(path), body);
        let mut losses = 0;
        loop {
            match self.api.json(&call, Repeat::IfRefused) {
                Ok(made) => return Ok(Creation::Made(made)),
                Err(error @ Error::Unavailable { .. }) => {
                    if let Some(made) = look_up()? {
                        return Ok(Creation::Made(made));
                    }
                    retry::back_off(self.api.around, error, losses)?;
                    losses += 1;
                }
                Err(error) if error.status() == Some(422) => {
                    let kind = if losses == 0 { Creation::Found } else { Creation::Made };
                    return look_up()?.map(kind).ok_or(error);
                }
                Err(error) => return Err(error),
            }
        }
    }
}

pub(crate) enum Creation<T> {
    Made(T),
    /// It was there before.
    Found(T),
}

pub(crate) struct Api<'a> {
    around: &'a dyn Surroundings,
    root: String,
    origin: Origin,
    agent: Agent,
    token: Token,
    writes: Cell<u32>,
}

impl Api<'_> {
    fn json<T: DeserializeOwned>(&self, call: &Call, repeat: Repeat) -> Result<T> {
        self.exchange(call, repeat, |reply| call.read(reply))
    }

    /// `read` is part of each try, as a connection can drop in the middle of a body.
    pub(crate) fn exchange<T>(
        &self,
        call: &Call,
        repeat: Repeat,
        mut read: impl FnMut(Reply) -> Result<T>,
    ) -> Result<T> {
        if call.method != Method::GET
            && self.writes.replace(self.writes.get() + 1) >= UNPACED_WRITES
        {
            self.around.wait(Duration::from_secs(1))?;
        }
        retry::persist(self.around, repeat, || Ok(read(self.follow(call.clone())?)?))
    }

    fn follow(&self, mut call: Call) -> Result<Reply, Setback> {
        for _ in 0..=MOST_REDIRECTS {
            let reply = self.send(&call)?;
            match http::header(&reply, "location").filter(|_| reply.status().is_redirection()) {
                Some(location) => call.url = location.to_owned(),
                None if reply.status() == 401 && self.is_at(&call.url) => {
                    return Err(Error::Unauthorized(self.token.source).into());
                }
                None => return retry::accepted(&call, reply),
            }
        }
        Err(Error::bad_reply(&call.name, "it redirects without end").into())
    }

    /// The one place where the token is sent.
    fn send(&self, call: &Call) -> Result<Reply> {
        if self.is_at(&call.url) {
            let headers = [
                ("Authorization", &*format!("Bearer {}", self.token.secret)),
                ("Accept", "application/vnd.github+json"),
                ("X-GitHub-Api-Version", "2022-11-28"),
            ];
            return call.send(&self.agent, &headers);
        }
        // An archive is on another host, under a link that carries its own authority.
        let elsewhere = Origin::safe(&call.url, "its redirect")
            .map_err(|error| Error::bad_reply(&call.name, error))?;
        if call.method != Method::GET || elsewhere.is_loopback() != self.origin.is_loopback() {
            return Err(Error::bad_reply(&call.name, "it redirects to another host"));
        }
        call.send(&http::agent(&elsewhere), &[])
    }

    fn is_at(&self, url: &str) -> bool {
        Origin::of(url).as_ref() == Some(&self.origin)
    }
}
