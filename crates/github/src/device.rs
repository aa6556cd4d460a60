//! The OAuth device flow: the person enters a code in a browser while we poll.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::http::{self, Call};
use crate::retry::{self, Repeat};
use crate::{Error, Result, Server, Surroundings};

const GRANT: &str = "urn:ietf:params:oauth:grant-type:device_code";

#[derive(Deserialize)]
struct Code {
    device_code: String,
    user_code: String,
    verification_uri: String,
    expires_in: u64,
    interval: Option<u64>,
}

pub(crate) fn sign_in(server: &Server, app: &str, around: &dyn Surroundings) -> Result<String> {
    let agent = http::agent(&server.web);
    let post = |path: &str, body: Value| {
        let call = Call::post(format!("{}/login/{path}", server.web()), body);
        let attempt = || {
            let reply = call.send(&agent, &[("Accept", "application/json")])?;
            Ok(call.read::<Value>(retry::accepted(&call, reply)?)?)
        };
        retry::persist(around, Repeat::Freely, attempt).map_err(|error| match error {
            Error::Refused { message, .. } => Error::SignIn(message),
            other => other,
        })
    };
    let reply = post("device/code", json!({"client_id": app, "scope": "repo"}))?;
    let code = Code::deserialize(&reply).map_err(|_| refusal(&reply))?;
    around.tell(&http::one_line(&format!(
        "To sign in, open {} and enter the code {}",
        code.verification_uri, code.user_code
    )));

    let poll = json!({"client_id": app, "device_code": code.device_code, "grant_type": GRANT});
    let (mut interval, mut left) = (code.interval.unwrap_or(5).max(1), code.expires_in);
    while let Some(rest) = left.checked_sub(interval) {
        left = rest;
        around.wait(Duration::from_secs(interval))?;
        // Errors come with status 200.
        let reply = post("oauth/access_token", poll.clone())?;
        match (reply["access_token"].as_str(), reply["error"].as_str()) {
            (Some(token), _) => return Ok(token.to_owned()),
            (_, Some("authorization_pending")) => {}
            (_, Some("slow_down")) => {
                interval = reply["interval"].as_u64().unwrap_or_default().max(interval + 5);
            }
            (_, Some("expired_token" | "token_expired")) => break,
            _ => return Err(refusal(&reply)),
        }
    }
    Err(Error::SignIn("the code expired before it was entered".to_owned()))
}

fn refusal(reply: &Value) -> Error {
    let why = ["error_description", "error"].into_iter().find_map(|key| reply[key].as_str());
    Error::SignIn(http::one_line(why.unwrap_or("the reply is not that of a device flow")))
}
