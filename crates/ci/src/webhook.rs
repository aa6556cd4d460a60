//! A message in the shape that Slack's incoming webhooks take, and its delivery.

use std::net::IpAddr;
use std::time::Duration;

use serde_json::{Value, json};
use truegreen_core::{Decision, Violation, count, excerpt, plain};
use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use crate::notify::News;
use crate::{Error, Result, WEBHOOK_VARIABLE};

const MOST_FINDINGS: usize = 5;
/// Slack refuses a block of over 3,000 characters, and an escape makes five of one.
const MOST_CHARACTERS: usize = 590;
const TIME_LIMIT: Duration = Duration::from_secs(15);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Only `plain_text` holds the project's words, as Slack's markup has no way to escape most of its signs.
pub(crate) fn message(news: &News<'_>) -> Value {
    let origin = &news.origin;
    let headline = match &news.verdict {
        None => "truegreen: no verdict".to_owned(),
        Some(verdict) => {
            let is_waiting = verdict.decision == Decision::Review && verdict.approval_required;
            let approval = if is_waiting { " (needs a person's approval)" } else { "" };
            format!("truegreen: {}, {}{approval}", verdict.decision, verdict.summary)
        }
    };
    let whence = [&origin.repository, &origin.change, &origin.commit].map(Option::as_deref);
    let whence = Vec::from_iter(whence.into_iter().chain([news.name]).flatten()).join(" · ");

    let open = Vec::from_iter(news.verdict.iter().flat_map(|verdict| verdict.open_violations()));
    let mut lines = vec![format!("{headline}\n{whence}")];
    lines.extend(open.iter().take(MOST_FINDINGS).copied().map(finding));
    if open.len() > MOST_FINDINGS {
        lines.push(format!("… and {}", count(open.len() - MOST_FINDINGS, "more finding")));
    }
    let section = |text: Value| json!({"type": "section", "text": text});
    let words = lines
        .iter()
        .map(|line| section(json!({"type": "plain_text", "text": escaped(line), "emoji": false})));
    let link = origin.link.as_deref().map(|link| format!("<{}|Open the run>", escaped(link)));
    let linked = link.iter().map(|link| section(json!({"type": "mrkdwn", "text": link})));
    let blocks: Vec<Value> = words.chain(linked).collect();

    // For notifications, and for services that take no blocks.
    let text = [Some(escaped(&headline)), origin.repository.as_deref().map(escaped), link];
    json!({"text": Vec::from_iter(text.into_iter().flatten()).join(" · "), "blocks": blocks})
}

fn finding(violation: &Violation) -> String {
    let place = violation.detail.location.as_ref().map(|place| format!(" · {place}"));
    let (rule, message) = (violation.rule, excerpt(&violation.detail.message, 1));
    format!("{rule}{}\n{message}", place.unwrap_or_default())
}

fn escaped(text: &str) -> String {
    let mut text = plain(text.trim());
    if let Some((end, _)) = text.char_indices().nth(MOST_CHARACTERS) {
        text.replace_range(end.., "…");
    }
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Tries again only after a rate limit, as any other failure may have posted. No error repeats `url`.
pub(crate) fn post(url: &str, message: &Value) -> Result<()> {
    let failure = |why: String| Error::new(why, format!("check {WEBHOOK_VARIABLE}"));
    let agent = agent_for(url).ok_or_else(|| failure("its address is not https".to_owned()))?;
    let send = || {
        let reply = agent.post(url).send_json(message);
        reply.map_err(|error| failure(error.to_string().replace(url, "the address")))
    };
    let mut reply = send()?;
    if reply.status() == 429 {
        let asked =
            reply.headers().get("retry-after").and_then(|it| it.to_str().ok()?.parse().ok());
        std::thread::sleep(Duration::from_secs(asked.unwrap_or(1)).min(LONGEST_WAIT));
        reply = send()?;
    }
    if reply.status().is_success() {
        return Ok(());
    }
    // Slack answers with a code such as `no_service`. Another server's page may quote the address.
    let is_code = |body: &String| body.bytes().all(|it| it.is_ascii_lowercase() || it == b'_');
    let code = reply.body_mut().with_config().limit(64).read_to_string().ok().filter(is_code);
    let answer = format!("it answered {} {}", reply.status().as_u16(), code.unwrap_or_default());
    Err(failure(answer.trim_end().to_owned()))
}

/// `None` where others could listen in.
fn agent_for(url: &str) -> Option<Agent> {
    let uri: Uri = url.parse().ok()?;
    let host = uri.host()?.trim_matches(['[', ']']);
    let is_loopback = host == "localhost" || host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
    let config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_global(Some(TIME_LIMIT))
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
    match uri.scheme_str()? {
        "http" | "https" if is_loopback => Some(config.proxy(None).build().new_agent()),
        "https" => Some(config.build().new_agent()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::agent_for;

    #[test]
    fn plain_http_is_for_loopback_alone() {
        for url in ["https://hooks.invalid/a", "http://127.0.0.1:1/a", "http://[::1]/a"] {
            assert!(agent_for(url).is_some(), "{url}");
        }
        for url in ["http://hooks.invalid/a", "http://localhost.invalid", "hooks.invalid", "a b"] {
            assert!(agent_for(url).is_none(), "{url}");
        }
    }
}
