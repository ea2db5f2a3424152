//! An HTTP server on loopback that answers as a test tells it to, and keeps what it was asked.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Asked {
    pub method: String,
    pub path: String,
    pub query: String,
    pub authorization: String,
}

impl Asked {
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    /// The page of `all` that was asked for, of at most `cap` rows.
    pub fn page(&self, all: &[Value], cap: usize, next: &str) -> Said {
        let number = |name| self.parameter(name).map(|text| text.parse::<usize>().unwrap());
        let rows: Vec<&Value> = all
            .iter()
            .skip(number("offset").unwrap_or(0))
            .take(cap.min(number("limit").unwrap_or(50)))
            .collect();
        Said::json(200, &json!({"count": all.len(), "next": next, "previous": null, "results": rows}))
    }
}

pub enum Said {
    /// The status, more header lines, and the body.
    Reply(u16, String, String),
    Nothing,
}

impl Said {
    pub fn json(status: u16, body: &Value) -> Self {
        Self::Reply(status, String::new(), body.to_string())
    }
}

pub struct Mock {
    pub url: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Mock {
    pub fn start(answer: impl Fn(&Asked) -> Said + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { url: format!("http://{}", listener.local_addr().unwrap()), asked: Arc::default() };
        let (asked, answer) = (mock.asked.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for stream in listener.incoming().map_while(Result::ok) {
                let (asked, answer) = (asked.clone(), answer.clone());
                std::thread::spawn(move || converse(&stream, &asked, &*answer));
            }
        });
        mock
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }
}

fn converse(
    mut stream: &TcpStream,
    record: &Mutex<Vec<Asked>>,
    answer: &dyn Fn(&Asked) -> Said,
) -> Option<()> {
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    loop {
        let head: Vec<String> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
        let mut words = head.first()?.split(' ');
        let (method, target) = (words.next()?, words.next()?);
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let authorization =
            head.iter().find_map(|line| line.strip_prefix("authorization: ")).unwrap_or_default();
        let asked = Asked {
            method: method.into(),
            path: path.into(),
            query: query.into(),
            authorization: authorization.into(),
        };
        record.lock().unwrap().push(asked.clone());
        if let Said::Reply(status, headers, body) = answer(&asked) {
            let reply =
                format!("HTTP/1.1 {status} -\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
            stream.write_all(reply.as_bytes()).ok()?;
        }
    }
}
