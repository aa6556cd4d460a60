//! Which failures are worth another try, and after how long.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;

use crate::http::{Call, Reply, header, one_line};
use crate::{Error, Result, Surroundings};

pub(crate) const RETRIES: u32 = 3;

/// A limit that lasts longer is reported, with its end, and not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeat {
    /// Doing it twice does no harm.
    Freely,
    /// Only when GitHub has said that it did nothing.
    IfRefused,
}

pub(crate) enum Setback {
    /// A rate limit, and how long it lasts, if GitHub says.
    Limit(Option<Duration>),
    Failure(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Failure(error)
    }
}

pub(crate) fn persist<T>(
    around: &dyn Surroundings,
    repeat: Repeat,
    mut attempt: impl FnMut() -> Result<T, Setback>,
) -> Result<T> {
    let mut retries = 0;
    loop {
        match attempt() {
            Ok(value) => return Ok(value),
            Err(Setback::Limit(time)) => wait_out_limit(around, time, retries)?,
            Err(Setback::Failure(error @ Error::Unavailable { .. }))
                if repeat == Repeat::Freely =>
            {
                back_off(around, error, retries)?;
            }
            Err(Setback::Failure(error)) => return Err(error),
        }
        retries += 1;
    }
}

/// Waits before another try, or gives `error` back when there have been enough.
pub(crate) fn back_off(around: &dyn Surroundings, error: Error, retries: u32) -> Result<()> {
    if retries == RETRIES {
        return Err(error);
    }
    let seconds = 1 << retries;
    around.tell(&format!("{error}; trying again in {seconds} s"));
    around.wait(Duration::from_secs(seconds))
}

fn wait_out_limit(around: &dyn Surroundings, time: Option<Duration>, retries: u32) -> Result<()> {
    let time = time.unwrap_or(Duration::from_secs(60 << retries));
    if retries == RETRIES || time > LONGEST_WAIT {
        let end = Timestamp::now().checked_add(time).and_then(|end| end.round(jiff::Unit::Second));
        return Err(Error::RateLimited(end.unwrap_or(Timestamp::MAX)));
    }
    around.tell(&format!("GitHub's rate limit is reached; waiting {} s", time.as_secs()));
    around.wait(time)
}

/// The reply, if it is a success.
pub(crate) fn accepted(call: &Call, reply: Reply) -> Result<Reply, Setback> {
    if reply.status().is_success() {
        return Ok(reply);
    }
    let (status, limit) = (reply.status(), stated_limit(&reply));
    let reason = status.canonical_reason().unwrap_or("no reason given");
    let message = call.read(reply).ok().and_then(|body| complaint(&body));
    let message = message.unwrap_or_else(|| reason.to_owned());
    let call = call.name.clone();
    Err(match status.as_u16() {
        429 => Setback::Limit(limit),
        403 if limit.is_some() || message.contains("rate limit") => Setback::Limit(limit),
        status @ 500.. => Error::Unavailable { call, why: format!("{message} ({status})") }.into(),
        status => Error::Refused { call, status, message }.into(),
    })
}

fn stated_limit(reply: &Reply) -> Option<Duration> {
    let number = |name| header(reply, name)?.trim().parse::<i64>().ok();
    let until_reset = || {
        let reset =
            number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0))?;
        // The reset is by the server's clock, which ours may be far from.
        let date =
            header(reply, "date").and_then(|date| DateTimeParser::new().parse_timestamp(date).ok());
        Some(
            reset.saturating_sub(date.unwrap_or_else(Timestamp::now).as_second()).saturating_add(1),
        )
    };
    let seconds = number("retry-after").or_else(until_reset)?;
    Some(Duration::from_secs(seconds.max(1).unsigned_abs()))
}

/// The message of an error's body, followed by the details that a 422 has.
fn complaint(body: &Value) -> Option<String> {
    let details = body["errors"].as_array().into_iter().flatten().filter_map(|detail| {
        let words = detail.as_str().or(detail["message"].as_str()).map(str::to_owned);
        words.or_else(|| {
            Some(format!("{} is {}", detail["field"].as_str()?, detail["code"].as_str()?))
        })
    });
    let headline = ["message", "error"].into_iter().find_map(|key| body[key].as_str())?;
    let parts: Vec<_> = [headline.to_owned()].into_iter().chain(details).collect();
    Some(one_line(&parts.join(": ")))
}
