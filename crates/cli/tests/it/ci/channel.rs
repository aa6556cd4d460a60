//! A webhook on loopback, which holds each message to what Slack documents.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};

use serde_json::Value;

pub(super) const SECRET: &str = "only-the-channel-knows";

pub(super) struct Channel {
    pub url: String,
    requests: Receiver<Value>,
}

impl Channel {
    /// Answers with each of these statuses once, and then stops listening.
    pub(super) fn answering(statuses: &'static [u16]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/services/{SECRET}", listener.local_addr().unwrap());
        let (sender, requests) = channel();
        std::thread::spawn(move || {
            for (status, stream) in statuses.iter().zip(listener.incoming()) {
                let mut stream = stream.unwrap();
                sender.send(body_of(&stream)).unwrap();
                let word = if *status == 200 { "ok" } else { "no_service" };
                let reply = format!("HTTP/1.1 {status} -\r\nRetry-After: 0\r\nConnection: close");
                write!(stream, "{reply}\r\nContent-Length: {}\r\n\r\n{word}", word.len()).unwrap();
            }
        });
        Self { url, requests }
    }

    /// Those that came since the last look.
    pub(super) fn messages(&self) -> Vec<Value> {
        self.requests.try_iter().inspect(assert_slack_takes).collect()
    }
}

fn body_of(stream: &TcpStream) -> Value {
    let mut request = BufReader::new(stream);
    let lines = request.by_ref().lines().map(|line| line.unwrap().to_lowercase());
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name)).unwrap();
    assert!(head[0].starts_with("post ") && header("content-type: ").contains("application/json"));
    serde_json::from_reader(request.take(header("content-length: ").parse().unwrap())).unwrap()
}

fn assert_slack_takes(message: &Value) {
    let blocks = message["blocks"].as_array().unwrap();
    assert!(message["text"].is_string() && blocks.len() <= 50, "{message}");
    for block in blocks {
        let (kind, text) = (&block["text"]["type"], block["text"]["text"].as_str().unwrap());
        assert!(
            block["type"] == "section" && (kind == "plain_text" || kind == "mrkdwn"),
            "{block}"
        );
        assert!((1..=3000).contains(&text.chars().count()), "{block}");
    }
}
