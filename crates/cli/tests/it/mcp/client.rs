//! A client that speaks the protocol line by line, and holds every result to its tool's schema.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Project, Ran};

pub(super) const WITH_HANDSHAKE: &str = "2025-11-25";
pub(super) const WITHOUT_HANDSHAKE: &str = "2026-07-28";

pub(crate) struct Client {
    pub server: Child,
    pub input: Option<ChildStdin>,
    pub tools: Vec<Value>,
    /// What the server has sent unasked.
    pub notifications: Vec<Value>,
    lines: Receiver<String>,
    meta: Value,
    last_id: u64,
}

impl Client {
    pub(crate) fn new(project: &Project) -> Self {
        Self::speaking(project, WITH_HANDSHAKE, json!({}))
    }

    pub(super) fn speaking(project: &Project, revision: &str, capabilities: Value) -> Self {
        let mut command = project.truegreen("mcp");
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": WITHOUT_HANDSHAKE,
            "io.modelcontextprotocol/clientCapabilities": capabilities,
        });
        let (input, tools, notifications) = (server.stdin.take(), Vec::new(), Vec::new());
        let mut client = Self { server, input, tools, notifications, lines, meta, last_id: 0 };

        let found = client.request("server/discover", json!({}));
        assert!(found["supportedVersions"].as_array().unwrap().contains(&json!(revision)));
        if revision != WITHOUT_HANDSHAKE {
            client.meta = json!({});
            let own = json!({"name": "test", "version": "1"});
            let hello = json!({"protocolVersion": revision, "capabilities": capabilities, "clientInfo": own});
            assert_eq!(client.request("initialize", hello)["serverInfo"]["name"], "truegreen");
            client.send(json!({"method": "notifications/initialized"}));
        }
        client.tools = client.request("tools/list", json!({}))["tools"].as_array().unwrap().clone();
        client
    }

    pub(super) fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        writeln!(self.input.as_ref().unwrap(), "{message}").unwrap();
    }

    /// Sends a request without waiting, and returns its id.
    pub(super) fn begin(&mut self, method: &str, mut params: Value) -> u64 {
        self.last_id += 1;
        params["_meta"] = self.meta.clone();
        params["_meta"]["progressToken"] = json!(self.last_id);
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub(super) fn begin_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.begin("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The next message that `is_wanted`.
    pub(super) fn until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let line = self.lines.recv_timeout(Duration::from_secs(120)).unwrap();
            let message: Value = serde_json::from_str(&line).unwrap();
            if is_wanted(&message) {
                return message;
            }
            self.notifications.push(message);
        }
    }

    pub(super) fn response(&mut self, id: u64) -> Value {
        self.until(|message| message["id"] == id && message["method"].is_null())
    }

    pub(super) fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.response(id)["result"].take()
    }

    /// The text as `stdout`, the structured result as `json`, and a code of 1 for an error.
    pub(super) fn outcome(&self, tool: &str, result: &Value) -> Ran {
        let listed = self.tools.iter().find(|listed| listed["name"] == tool).unwrap();
        let json = result["structuredContent"].clone();
        jsonschema::validate(&listed["outputSchema"], &json).unwrap();
        let stdout = result["content"][0]["text"].as_str().unwrap().to_owned();
        assert!(json["schema"] == 1 && !stdout.contains('\x1b'), "{result}");
        Ran { code: (result["isError"] == true).into(), stdout, stderr: String::new(), json }
    }

    pub(super) fn finish_call(&mut self, tool: &str, id: u64) -> Ran {
        let response = self.response(id);
        self.outcome(tool, &response["result"])
    }

    pub(super) fn call_once(&mut self, tool: &str, arguments: Value) -> Ran {
        let id = self.begin_call(tool, arguments);
        self.finish_call(tool, id)
    }

    /// Polls, as an agent is told to.
    pub(super) fn call(&mut self, tool: &str, arguments: Value) -> Ran {
        loop {
            let ran = self.call_once(tool, arguments.clone());
            if ran.json["state"] != "running" {
                return ran;
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.input = None;
        _ = self.server.wait();
    }
}
