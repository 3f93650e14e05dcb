//! A small client. It counts positions itself, so that it checks the server's.

use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value, json};

/// Only turns a hang into a failure.
const HUNG_AFTER: Duration = Duration::from_secs(120);

pub struct Client {
    server: Child,
    incoming: Receiver<Value>,
    /// Received while waiting for something else.
    pub unread: Vec<Value>,
    pub capabilities: Value,
    requests: u64,
}

/// The client's copy of an open document.
pub struct Document {
    pub uri: String,
    pub text: String,
    pub version: u64,
}

pub fn file_uri(path: &Path) -> String {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/.-_".contains(&byte);
    let encode = |byte: u8| if plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    format!("file://{}", path.to_str().unwrap().bytes().map(encode).collect::<String>())
}

/// The bytes of the last of `path`, each of which is looked for after the one before.
pub fn find(text: &str, path: &[&str]) -> Range<usize> {
    path.iter().fold(0..0, |before, part| {
        let start = before.end + text[before.end..].find(part).unwrap_or_else(|| panic!("no {part} in the text"));
        start..start + part.len()
    })
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let headers: Vec<_> = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = headers.first()?.strip_prefix("Content-Length: ").expect("only messages on standard output");
    Some(serde_json::from_reader(output.take(length.parse().unwrap())).unwrap())
}

impl Client {
    pub fn start() -> Self {
        Self::offering(&[])
    }

    pub fn offering(encodings: &[&str]) -> Self {
        Self::capable_of(json!({"general": {"positionEncodings": encodings}}))
    }

    pub fn capable_of(capabilities: Value) -> Self {
        Self::initialized_with(json!({"capabilities": capabilities}))
    }

    pub fn initialized_with(params: Value) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sdfg"));
        // Without a path there is no compiler: the server must never need one.
        command.args(["lsp", "--stdio"]).env_clear().env("PATH", "");
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, incoming)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(
            move || while read_message(&mut output).is_some_and(|message| sender.send(message).is_ok()) {},
        );
        let mut client = Self { server, incoming, unread: Vec::new(), capabilities: Value::Null, requests: 0 };
        client.capabilities = client.request("initialize", params).unwrap()["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub fn send(&mut self, message: Value) {
        let body = message.to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(frame.as_bytes()).unwrap();
    }

    pub fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unread.iter().position(&wanted) {
            return self.unread.remove(index);
        }
        loop {
            let message =
                self.incoming.recv_timeout(HUNG_AFTER).unwrap_or_else(|why| panic!("{why}: {:#?}", self.unread));
            if wanted(&message) {
                return message;
            }
            self.unread.push(message);
        }
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Sends a request, and gives its id.
    pub fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.requests += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}));
        self.requests
    }

    pub fn answer(&mut self, id: u64) -> Result<Value, Value> {
        let mut response = self.receive(|message| message["id"] == id && message["method"].is_null());
        if response["error"].is_null() { Ok(response["result"].take()) } else { Err(response["error"].take()) }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.ask(method, params);
        self.answer(id)
    }

    pub fn command(&mut self, command: &str, argument: Value) -> Result<Value, Value> {
        self.request("workspace/executeCommand", json!({"command": command, "arguments": [argument]}))
    }

    pub fn position(&self, text: &str, offset: usize) -> Value {
        let line = text[..offset].rsplit('\n').next().unwrap();
        let is_utf8 = self.capabilities["positionEncoding"] == "utf-8";
        let character = if is_utf8 { line.len() } else { line.encode_utf16().count() };
        json!({"line": text[..offset].matches('\n').count(), "character": character})
    }

    pub fn range(&self, text: &str, bytes: Range<usize>) -> Value {
        json!({"start": self.position(text, bytes.start), "end": self.position(text, bytes.end)})
    }

    pub fn open(&mut self, uri: &str, text: &str) -> Document {
        let item = json!({"uri": uri, "languageId": "json", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
        Document { uri: uri.into(), text: text.into(), version: 1 }
    }

    pub fn close(&mut self, document: &Document) {
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": document.uri}}));
    }

    /// Edits the client's copy, and gives the change that tells the server.
    pub fn change(&self, document: &mut Document, bytes: Range<usize>, text: &str) -> Value {
        let range = self.range(&document.text, bytes.clone());
        document.text.replace_range(bytes, text);
        json!({"range": range, "text": text})
    }

    pub fn send_changes(&mut self, document: &mut Document, changes: &[Value]) {
        document.version += 1;
        let identifier = json!({"uri": document.uri, "version": document.version});
        self.notify("textDocument/didChange", json!({"textDocument": identifier, "contentChanges": changes}));
    }

    /// Replaces what [`find`] finds.
    pub fn replace(&mut self, document: &mut Document, path: &[&str], text: &str) {
        let change = self.change(document, find(&document.text, path), text);
        self.send_changes(document, &[change]);
    }

    /// Waits for those of the document's current version.
    pub fn diagnostics(&mut self, document: &Document) -> Vec<Value> {
        self.published(&document.uri, document.version.into())
    }

    /// `version` is null for a file that is not open.
    pub fn published(&mut self, uri: &str, version: Value) -> Vec<Value> {
        let message = self.receive(|message| {
            let params = &message["params"];
            message["method"] == "textDocument/publishDiagnostics"
                && params["uri"] == uri
                && params["version"] == version
        });
        message["params"]["diagnostics"].as_array().unwrap().clone()
    }

    pub fn ask_hover(&mut self, document: &Document, position: Value) -> u64 {
        self.ask("textDocument/hover", json!({"textDocument": {"uri": document.uri}, "position": position}))
    }

    pub fn hover_answer(&mut self, id: u64) -> Option<String> {
        self.answer(id).unwrap()["contents"]["value"].as_str().map(String::from)
    }

    /// At what [`find`] finds.
    pub fn hover(&mut self, document: &Document, path: &[&str]) -> Option<String> {
        let id = self.ask_hover(document, self.position(&document.text, find(&document.text, path).start));
        self.hover_answer(id)
    }

    /// A request about the place where what [`find`] finds starts.
    pub fn request_at(
        &mut self,
        method: &str,
        document: &Document,
        path: &[&str],
        more: Value,
    ) -> Result<Value, Value> {
        let position = self.position(&document.text, find(&document.text, path).start);
        let mut params = json!({"textDocument": {"uri": document.uri}, "position": position});
        params.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        self.request(&format!("textDocument/{method}"), params)
    }

    /// The bytes of memory that the server holds, on Linux.
    pub fn resident_bytes(&self) -> Option<usize> {
        cfg!(target_os = "linux").then(|| {
            let status = std::fs::read_to_string(format!("/proc/{}/status", self.server_id())).unwrap();
            let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
            line.trim().trim_end_matches(" kB").parse::<usize>().unwrap() << 10
        })
    }

    pub fn server_id(&self) -> u32 {
        self.server.id()
    }

    pub fn close_input(&mut self) {
        self.server.stdin = None;
    }

    pub fn exit_code(mut self) -> Option<i32> {
        loop {
            match self.incoming.recv_timeout(HUNG_AFTER) {
                Ok(_) => {}
                Err(RecvTimeoutError::Disconnected) => return self.server.wait().unwrap().code(),
                Err(RecvTimeoutError::Timeout) => panic!("the server did not exit"),
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
