//! Junos's NETCONF: the session and its framing.

mod requests;
mod srx;

use std::io;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::Script;
use crate::database::Database;
use crate::seen::Served;
use crate::xml::{element, escape, leaves};

const END: &str = "]]>]]>";
const NAMESPACES: &str = "xmlns:nc=\"urn:ietf:params:xml:ns:netconf:base:1.0\" \
    xmlns:junos=\"http://xml.juniper.net/junos/22.4R3.25/junos\"";
const CAPABILITIES: [&str; 5] = [
    "urn:ietf:params:netconf:base:1.0",
    "urn:ietf:params:netconf:capability:candidate:1.0",
    "urn:ietf:params:netconf:capability:confirmed-commit:1.0",
    "urn:ietf:params:netconf:capability:validate:1.0",
    "http://xml.juniper.net/netconf/junos/1.0",
];

/// However a session ends, its lock and its edits go with it.
struct Session<'a> {
    served: &'a Served,
    id: u64,
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.served.database().unlock(self.id);
    }
}

pub async fn run(mut stream: impl AsyncRead + AsyncWrite + Unpin, served: &Served) -> io::Result<()> {
    let session = Session { served, id: served.database().new_session() };
    let capabilities = CAPABILITIES.map(|it| format!("<nc:capability>{it}</nc:capability>\n")).concat();
    let hello = format!(
        "<!-- user ops, class j-super-user -->\n<nc:hello {NAMESPACES}>\n<nc:capabilities>\n{capabilities}\
         </nc:capabilities>\n<nc:session-id>{}</nc:session-id>\n</nc:hello>\n{END}\n",
        session.id
    );
    let mut pending = Vec::new();
    if let Some(Script::Print(bytes)) = script(served, "hello") {
        stream.write_all(bytes).await?;
        return stream.shutdown().await;
    }
    stream.write_all(hello.as_bytes()).await?;
    receive(&mut stream, &mut pending).await?;
    loop {
        let message = receive(&mut stream, &mut pending).await?;
        let document = roxmltree::Document::parse(message.trim()).map_err(io::Error::other)?;
        let rpc = document.root_element();
        let request = rpc.first_element_child().ok_or(io::ErrorKind::InvalidData)?;
        let (name, text) = (request.tag_name().name(), &message.trim()[request.range()]);
        served.seen().commands.push(text.into());
        let answer = async {
            match script(served, name).or_else(|| script(served, request.text()?)) {
                Some(Script::Print(bytes)) => Some(bytes.clone()),
                Some(_) => None,
                None => {
                    let (id, body) = (
                        rpc.attribute("message-id").unwrap_or_default(),
                        requests::answer(&session, request),
                    );
                    Some(
                        format!("<nc:rpc-reply {NAMESPACES} message-id=\"{id}\">\n{body}</nc:rpc-reply>\n")
                            .into_bytes(),
                    )
                }
            }
        };
        let Some(reply) = served.take(text, answer).await.flatten() else { return Ok(()) };
        stream.write_all(&[&reply, END.as_bytes(), b"\n"].concat()).await?;
        if name == "close-session" {
            return stream.shutdown().await;
        }
    }
}

fn script<'a>(served: &'a Served, name: &str) -> Option<&'a Script> {
    served.device.quirks.scripts.iter().find(|(scripted, _)| scripted == name).map(|(_, script)| script)
}

async fn receive(stream: &mut (impl AsyncRead + Unpin), pending: &mut Vec<u8>) -> io::Result<String> {
    loop {
        if let Some(end) = pending.windows(END.len()).position(|window| window == END.as_bytes()) {
            let message: Vec<u8> = pending.drain(..end + END.len()).take(end).collect();
            return String::from_utf8(message).map_err(io::Error::other);
        } else if stream.read_buf(pending).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
}

fn problem(severity: &str, message: &str, bad_element: Option<&str>) -> String {
    let fields = leaves(&[
        ("nc:error-type", "protocol"),
        ("nc:error-severity", severity),
        ("nc:error-message", message),
    ]);
    let info = bad_element.map(|word| element("nc:error-info", &leaves(&[("nc:bad-element", word)])));
    element("nc:rpc-error", &(fields + &info.unwrap_or_default()))
}
