use netsextant_mcp::{HttpServer, Server};

use crate::arguments::NetworkChoice;
use crate::exit::{Outcome, Stopped};
use crate::{terminal, wiring};

pub async fn run(choice: &NetworkChoice, http: Option<&str>) -> Result<Outcome, Stopped> {
    let running = wiring::start(choice).await?;
    if !running.is_masking {
        terminal::remark("netsextant: masking is off, so the model will see the devices' secrets");
    }
    let server = Server::new(running.engine.clone(), &wiring::who());
    match http {
        Some(address) => {
            let listening = HttpServer::bind(address).await?;
            terminal::remark(format_args!("netsextant: serving MCP at {}", listening.url()));
            listening.serve(server).await?;
        }
        None => netsextant_mcp::serve_stdio(server).await?,
    }
    Ok(Outcome::Done)
}
