//! A NETCONF session on an SSH connection, one request at a time. What a reply means is the caller's business.

mod framing;

use netsextant_model::xml::{Element, Tag};

pub use self::framing::{Decoder, Framing};
use crate::ssh::Connection;
use crate::{Error, Terminal};

const NAMESPACE: &str = "urn:ietf:params:xml:ns:netconf:base:1.0";
const MOST_HELLO_BYTES: usize = 4 << 20;

pub struct Client {
    channel: Terminal,
    decoder: Decoder,
    last_id: u64,
}

impl Client {
    /// `fallback` is the command that starts a server where there is no subsystem.
    ///
    /// Our hello goes out at once, since some servers wait for it. It offers 1.0 alone, as Junos's
    /// chunked framing is frail; a server that lacks 1.0 is greeted again.
    pub async fn start(connection: &Connection, fallback: Option<&str>) -> Result<Self, Error> {
        for framing in [Framing::EndMarker, Framing::Chunks] {
            let channel = connection.subsystem("netconf", fallback).await?;
            let mut client = Self { channel, decoder: Decoder::default(), last_id: 0 };
            if client.greet(framing).await? {
                client.decoder.framing = framing;
                return Ok(client);
            }
        }
        Err(Error::NoNetconf { said: String::new() })
    }

    pub fn framing(&self) -> Framing {
        self.decoder.framing
    }

    /// Whether the server has this framing too.
    async fn greet(&mut self, framing: Framing) -> Result<bool, Error> {
        let base = match framing {
            Framing::EndMarker => "urn:ietf:params:netconf:base:1.0",
            Framing::Chunks => "urn:ietf:params:netconf:base:1.1",
        };
        let capabilities = Tag::new("capabilities").value("capability", base);
        // A server that turns us away may be gone already, and its words are still worth reading.
        _ = self.send(&Tag::new("hello").attribute("xmlns", NAMESPACE).child(&capabilities)).await;
        let text = match self.receive(MOST_HELLO_BYTES).await {
            Err(Error::Closed) => String::from_utf8_lossy(self.decoder.unfinished()).into_owned(),
            outcome => outcome?,
        };
        let document = Element::parse(&text, &[]).unwrap_or_default();
        let errors: Vec<&str> = document.all("error-message").map(Element::text).collect();
        match document.child("hello") {
            // Old Junos spells the capability as the namespace.
            Some(hello) if errors.is_empty() => Ok(hello
                .all("capability")
                .any(|it| it.text() == base || (it.text() == NAMESPACE && framing == Framing::EndMarker))),
            _ if errors.is_empty() => Err(Error::NoNetconf { said: document.text().into() }),
            _ => Err(Error::NoNetconf { said: errors.join("; ") }),
        }
    }

    /// The whole `rpc-reply`. After an error, or if this is dropped, the session is of no more use.
    pub async fn call(&mut self, request: &Tag, most_bytes: usize) -> Result<String, Error> {
        self.last_id += 1;
        let id = self.last_id.to_string();
        self.send(&Tag::new("rpc").attribute("xmlns", NAMESPACE).attribute("message-id", &id).child(request))
            .await?;
        let reply = self.receive(most_bytes).await?;
        let answers = Element::opening(&reply).and_then(|root| root.attribute("message-id"));
        if answers.is_some_and(|answers| answers != id) { Err(Error::OutOfStep) } else { Ok(reply) }
    }

    async fn send(&mut self, message: &Tag) -> Result<(), Error> {
        let message = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>{message}");
        self.channel.press(&self.decoder.framing.encode(&message)).await
    }

    async fn receive(&mut self, most_bytes: usize) -> Result<String, Error> {
        loop {
            if let Some(message) = self.decoder.message(most_bytes)? {
                return Ok(String::from_utf8_lossy(&message).into_owned());
            }
            self.decoder.push(&self.channel.read().await?);
        }
    }
}
