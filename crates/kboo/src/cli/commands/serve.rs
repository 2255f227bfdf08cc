//! `kboo serve`: the browser app.

use std::net::{IpAddr, SocketAddr, TcpListener};
use std::path::PathBuf;

use clap::Args;
use kboo_util::{Error, Result};
use kboo_web::App;
use serde_json::json;

use super::options::Shared;
use crate::cli::terminal::{log, say, say_json};

/// Starts the browser app: play, analyse, and watch training
#[derive(Args)]
#[command(after_help = "Example:\n  kboo serve --runs checkpoints --port 8080")]
pub struct Arguments {
    /// The port; 0 picks a free one
    #[arg(long, default_value_t = 1910, value_name = "N")]
    port: u16,
    /// The folder of the runs to show. Nothing outside it is read
    #[arg(long, default_value = "checkpoints", value_name = "DIR")]
    runs: PathBuf,
    /// The address to listen on. Whoever reaches it can use the app: there is no login
    #[arg(long, default_value = "127.0.0.1", value_name = "ADDRESS")]
    host: IpAddr,
    /// A name by which browsers may ask for this machine, besides localhost and its addresses
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
}

pub fn run(arguments: &Arguments, shared: &Shared) -> Result<()> {
    if arguments.runs.exists() && !arguments.runs.is_dir() {
        return Err(Error::Input(format!("--runs: {} is not a folder", arguments.runs.display())));
    }
    let app = App::new(&arguments.runs, shared.rules(&[])?, shared.seed());
    let wanted = SocketAddr::new(arguments.host, arguments.port);
    let failed =
        |cause| Error::Failed(format!("cannot listen on {wanted}: {cause}; --port 0 picks a free port"));
    let listener = TcpListener::bind(wanted).map_err(failed)?;
    let address = format!("http://{}/", listener.local_addr().map_err(failed)?);
    if shared.json {
        say_json(json!({ "address": address }));
    } else {
        say(address);
    }
    if !arguments.host.is_loopback() {
        log("Anyone who can reach this address can see the runs and use this machine's processors.");
    }
    log("Open it in a browser. Ctrl-C stops the server.");
    kboo_web::serve(app, listener, arguments.allow_host.clone())
        .map_err(|cause| Error::Failed(format!("the server stopped: {cause}")))
}
