//! The process in a terminal's pane. It logs in, then only copies bytes: it has no escape key and
//! starts nothing, and when the connection ends, so does it.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use netsextant_transport::{Size, Terminal};
use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{broadcast, mpsc};
use tokio::time::timeout;

use super::session::Session;
use super::tmux::{COLUMNS, ROWS};
use super::wire::{Keys, Start, Wire};

const WAIT_FOR_SERVER: Duration = Duration::from_secs(30);
/// A device that takes no key for this long is gone.
const WAIT_FOR_DEVICE: Duration = Duration::from_secs(60);
/// Keys go in pieces, and the device's echo is read between them.
const PIECE_BYTES: usize = 256;

pub async fn run(session: String) -> io::Result<()> {
    let mut settings = tcgetattr(io::stdin())?;
    settings.make_raw();
    tcsetattr(io::stdin(), OptionalActions::Now, &settings)?;
    let session = Session::named(session).map_err(io::Error::other)?;
    let listener = UnixListener::bind(session.socket())?;
    let mut server = Wire::over(timeout(WAIT_FOR_SERVER, listener.accept()).await??.0);
    let Start { handover, record, most_log_bytes } = timeout(WAIT_FOR_SERVER, server.receive()).await??;
    let (log, _live) = (File::options().append(true).open(&record.log)?, session.announce(&record)?);
    let show = move |bytes: &[u8]| {
        if most_log_bytes.is_some_and(|most| log.metadata().is_ok_and(|it| it.len() >= most)) {
            _ = log
                .set_len(0)
                .and_then(|()| (&log).write_all(b"[the log was full, and starts anew here]\r\n"));
        }
        _ = (&log).write_all(bytes);
        _ = io::stdout().write_all(bytes).and_then(|()| io::stdout().flush());
    };
    let (attached, verdict) = handover.log_in(Size { columns: COLUMNS, rows: ROWS }, Arc::new(show)).await;
    _ = server.send(&verdict).await;
    if let Some(mut attached) = attached {
        relay(&mut attached.terminal, listener).await;
    }
    io::stdout().write_all(b"\r\n[connection closed]\r\n")
}

async fn relay(terminal: &mut Terminal, listener: UnixListener) {
    let ((keys_in, mut keys), (output, _)) = (mpsc::channel::<Vec<u8>>(16), broadcast::channel(4096));
    let (mut person, mut typed, mut unsent) = (tokio::io::stdin(), [0; 1024], VecDeque::new());
    loop {
        tokio::select! {
            arrived = terminal.read() => match arrived {
                Ok(bytes) => _ = output.send(bytes),
                Err(_) => return,
            },
            Ok((stream, _)) = listener.accept() => drop(tokio::spawn(serve(stream, keys_in.clone(), output.downgrade()))),
            Some(bytes) = keys.recv(), if unsent.is_empty() => unsent.extend(bytes),
            count = person.read(&mut typed), if unsent.is_empty() => match count {
                Ok(count @ 1..) => unsent.extend(&typed[..count]),
                _ => return,
            },
            () = std::future::ready(()), if !unsent.is_empty() => {
                let mut count = unsent.len().min(PIECE_BYTES);
                // CR LF is one Enter, and must stay in one piece to be seen as that.
                count += usize::from(unsent.get(count) == Some(&b'\n'));
                let piece: Vec<u8> = unsent.drain(..count).collect();
                if !matches!(timeout(WAIT_FOR_DEVICE, terminal.press(&piece)).await, Ok(Ok(()))) {
                    return;
                }
            }
        }
    }
}

async fn serve(
    stream: UnixStream,
    keys: mpsc::Sender<Vec<u8>>,
    output: broadcast::WeakSender<Vec<u8>>,
) -> Option<()> {
    let mut server = Wire::over(stream);
    let Keys { bytes, wants_output } = server.receive().await.ok()?;
    let mut output = output.upgrade()?.subscribe();
    keys.send(bytes).await.ok()?;
    server.send(&true).await.ok().filter(|()| wants_output)?;
    loop {
        let bytes = match output.recv().await {
            Err(broadcast::error::RecvError::Lagged(_)) => {
                b"\r\n[output was too fast to follow; some is missing here]\r\n".to_vec()
            }
            received => received.ok()?,
        };
        server.0.write_all(&bytes).await.ok()?;
    }
}
