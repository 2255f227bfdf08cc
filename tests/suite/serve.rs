//! The server of the browser app, asked over a socket. `tests/browser` drives the page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::Duration;

use kboo_rules::Rules;
use kboo_web::App;
use serde_json::{Value, json};

use crate::support::Sandbox;

const KALAH: &str = "kalah { houses = 3, seeds = 2 }";

struct Server {
    child: Child,
    host: String,
    sandbox: Sandbox,
}

impl Server {
    /// Serves `runs`, which holds the run `one`. Another lies outside.
    fn start() -> Self {
        let sandbox = Sandbox::new();
        for folder in ["runs/one", "outside"] {
            sandbox.copy_in("tests/stored/run-1", folder);
        }
        let mut command = sandbox.command("kboo serve --port 0 --runs runs --allow-host desk");
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        assert!(address.starts_with("http://127.0.0.1:"), "{address}");
        Self { child, host: address["http://".len()..address.len() - 1].to_owned(), sandbox }
    }

    fn send(&self, head: &str, body: &str) -> BufReader<TcpStream> {
        let mut socket = TcpStream::connect(&self.host).unwrap();
        write!(socket, "{head}\r\n\r\n{body}").unwrap();
        BufReader::new(socket)
    }

    fn post(&self, route: &str, body: &Value) -> BufReader<TcpStream> {
        let (host, body) = (&self.host, body.to_string());
        self.send(
            &format!("POST /api/{route} HTTP/1.0\r\nHost: {host}\r\nContent-Length: {}", body.len()),
            &body,
        )
    }

    fn ask(&self, route: &str, body: Value) -> (u16, Value) {
        let (status, last) = read(self.post(route, &body));
        (status, serde_json::from_str(&last).unwrap())
    }

    fn refuses(&self, route: &str, body: Value, status: u16, reason: &str) {
        let answer = self.ask(route, body);
        assert!(answer.0 == status && answer.1["error"].as_str().unwrap().contains(reason), "{answer:?}");
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

/// An answer's status and last line.
fn read(mut socket: BufReader<TcpStream>) -> (u16, String) {
    let mut text = String::new();
    socket.read_to_string(&mut text).unwrap();
    (text[9..12].parse().unwrap(), text.lines().last().unwrap().to_owned())
}

#[test]
fn only_its_own_pages_may_ask() {
    let server = Server::start();
    let status = |headers: &str| read(server.send(&format!("GET / HTTP/1.0\r\n{headers}"), "")).0;
    for headers in
        ["Host: LocalHost:1", "Host: [::1]:1", "Host: desk", "Host: desk:1\r\nOrigin: http://desk:1"]
    {
        assert_eq!(status(headers), 200, "{headers}");
    }
    for headers in [
        "Accept: */*",
        "Host: localhost.example",
        "Host: desk:1\r\nOrigin: http://desk:2",
        "Host: desk\r\nOrigin: null",
    ] {
        assert_eq!(status(headers), 403, "{headers}");
    }
    assert_eq!(read(server.send("GET /../Cargo.toml HTTP/1.0\r\nHost: desk", "")).0, 404);
}

#[test]
fn the_files_of_the_page_say_their_type() {
    let server = Server::start();
    for (path, mime) in [
        ("/", "text/html; charset=utf-8"),
        ("/main.js", "text/javascript; charset=utf-8"),
        ("/page.css", "text/css; charset=utf-8"),
        ("/icon.svg", "image/svg+xml"),
    ] {
        let answer = server.send(&format!("GET {path} HTTP/1.0\r\nHost: desk"), "");
        let answer = std::io::read_to_string(answer).unwrap();
        assert!(answer.contains(&format!("content-type: {mime}\r\n")), "{answer}");
    }
}

#[test]
fn a_request_names_no_file_or_program() {
    let server = Server::start();
    let game = json!({ "rules": KALAH });
    let of_run = |run: &str| json!({ "game": game, "player": "checkpoint", "run": run });
    assert_eq!(server.ask("move", of_run("one")).0, 200);
    for player in ["runs/one", "uci,command=true", "champion,tables=x", "level=13", "checkpoint"] {
        server.refuses("move", json!({ "game": game, "player": player }), 400, "is no player here");
    }
    server.sandbox.write("rules.toml", "[game]");
    server.refuses("game", json!({ "rules": "rules.toml" }), 400, "rules.toml");

    let outside = server.sandbox.path("outside");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, server.sandbox.path("runs/link")).unwrap();
        std::fs::create_dir(server.sandbox.path("runs/files")).unwrap();
        for file in ["metrics.jsonl", "latest.safetensors"] {
            std::os::unix::fs::symlink(outside.join(file), server.sandbox.path("runs/files").join(file))
                .unwrap();
        }
    }
    for run in ["../outside", "one/../../outside", outside.to_str().unwrap(), "link", "files"] {
        server.refuses("move", of_run(run), 404, "there is no run");
        server.refuses("curves", json!({ "run": run }), 404, "there is no run");
    }
    assert_eq!(server.ask("runs", json!({})).1["runs"].as_array().unwrap().len(), 1);
}

#[test]
fn past_a_limit_the_answer_gives_the_reason() {
    let server = Server::start();
    let game = json!({ "rules": "kboo" });
    server.refuses("move", json!({ "game": game, "player": "champion", "ms": 5001 }), 400, "1 to 5000");
    server.refuses("analyse", json!({ "game": game, "ms": 30_001 }), 400, "1 to 30000");
    server.refuses("game", json!({ "rules": "kboo", "moves": "A".repeat(10_001) }), 400, "10000 moves");
    server.refuses("game", json!({ "rules": "kboo { houses = 11 }" }), 400, "houses");
    let (status, reason) =
        read(server.send("POST /api/open HTTP/1.0\r\nHost: desk\r\nContent-Length: 1048577", ""));
    assert!(status == 413 && reason.contains("1 MB"), "{reason}");
    let unstated = "POST /api/open HTTP/1.1\r\nHost: desk\r\nTransfer-Encoding: chunked";
    let refusal = read(server.send(unstated, &format!("100001\r\n{}", "A".repeat(0x100001))));
    assert_eq!(refusal, (413, json!({ "error": "a request may have 1 MB at most" }).to_string()));

    let mut thinking: Vec<_> = (0..32).map(|_| server.post("analyse", &json!({ "game": game }))).collect();
    for socket in &mut thinking {
        assert!(socket.fill_buf().unwrap().starts_with(b"HTTP/1.0 200"));
    }
    server.refuses("move", json!({ "game": game, "player": "random" }), 429, "32 searches");
    assert_eq!(server.ask("game", game).0, 200);
}

#[test]
fn a_client_that_falls_silent_is_disconnected() {
    let sandbox = Sandbox::new();
    let app = App::new(&sandbox.path("runs"), Rules::preset("kboo").unwrap(), 0);
    let app = app.with_upload_time(Duration::from_secs(1));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let send = |text: &str| {
        let mut socket = TcpStream::connect(address).unwrap();
        // Turns a hang into a failure.
        socket.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        socket.write_all(text.as_bytes()).unwrap();
        socket
    };
    // All is sent before the server starts, so a slow machine cannot make a client late.
    let silent = send("");
    let half_headers = send("GET / HTTP/1.1\r\nHost: loc");
    let kept_alive = send("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n");
    let half_body = send("POST /api/game HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n{");
    std::thread::spawn(move || kboo_web::serve(app, listener, Vec::new()));

    let until_closed = |socket| std::io::read_to_string(socket).expect("the server closes the connection");
    assert_eq!(until_closed(silent), "");
    assert_eq!(until_closed(half_headers), "");
    assert!(until_closed(kept_alive).starts_with("HTTP/1.1 200"));
    let refusal = json!({ "error": "a request must arrive within 1 s" });
    assert_eq!(read(BufReader::new(half_body)), (408, refusal.to_string()));
}

#[test]
fn a_request_that_makes_no_sense_is_refused_in_json() {
    let server = Server::start();
    server.refuses("resign", json!({}), 404, "there is no request `resign`");
    server.refuses("game", json!({ "rules": "kboo", "move": "A" }), 400, "unknown field `move`");
    server.refuses("analyse", json!({}), 400, "missing field `game`");
}

#[test]
fn curves_follow_a_file_that_grows_and_is_taken_back() {
    let server = Server::start();
    let line =
        |iteration: u32, loss: u32| format!("{{\"iteration\":{iteration},\"seconds\":1,\"loss\":{loss}}}\n");
    let losses = |text: String| {
        server.sandbox.write("runs/one/metrics.jsonl", &text);
        let curves = server.ask("curves", json!({ "run": "one" })).1;
        let points = curves["curves"]["loss"]["points"].as_array().unwrap();
        points.iter().map(|point| point[3].as_f64().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(losses(line(1, 5) + &line(2, 6)[..20]), [5.0]);
    assert_eq!(losses(line(1, 5) + &line(2, 6)), [5.0, 6.0]);
    assert_eq!(losses(line(1, 5) + &line(2, 7) + &line(3, 8)), [5.0, 7.0, 8.0]);
    let long = losses((1..=1201).map(|iteration| line(iteration, iteration)).collect());
    assert_eq!((long.len(), long[0], long[1], long[601]), (602, 1.0, 2.5, 1201.0));
}

#[test]
fn an_analysis_proves_what_the_solver_does() {
    let server = Server::start();
    let position = "0-1-0-0-1-1-1-0-0-0-1-0-21-22-S";
    let analysis = server.ask("analyse", json!({ "game": { "rules": "kboo", "position": position } })).1;
    let solved = server.sandbox.run(&format!("kboo solve --position {position} --json")).json();
    assert_eq!(analysis["moves"][0]["proven"], true);
    assert_eq!(analysis["moves"][0]["margin"], solved["margin"]);
}

#[test]
fn the_result_of_a_game_that_is_solved_at_once_is_shown_from_its_start() {
    let server = Server::start();
    let lines = server.post("analyse", &json!({ "game": { "rules": "ayo" } })).lines();
    let mut analyses = lines.filter_map(|line| serde_json::from_str::<Value>(&line.unwrap()).ok());
    let best = analyses
        .find_map(|analysis| Some(analysis["moves"][0].clone()).filter(|best| best["proven"] == true));
    assert!(best.unwrap()["value"].as_f64().unwrap() > 0.8);
}

#[test]
fn a_run_has_the_state_that_its_status_its_lock_and_its_limit_give_it() {
    let server = Server::start();
    let run = || server.ask("runs", json!({})).1["runs"][0].clone();
    let limit = |iterations: u32| {
        server.sandbox.write("runs/one/config.toml", format!("run.iterations = {iterations}"))
    };
    limit(1);
    assert_eq!(run()["state"], "finished");
    limit(1000);
    assert_eq!(run()["state"], "unfinished");

    let status = include_str!("../stored/status-1.json");
    server.sandbox.write("runs/one/state/status.json", status);
    assert_eq!(json!([run()["state"], run()["error"]]), json!(["failed", "the loss turned NaN"]));
    server.sandbox.write("runs/one/state/status.json", status.replace("failed", "going"));
    let lock = std::fs::File::create(server.sandbox.path("runs/one/state/lock")).unwrap();
    assert_eq!(run()["state"], "killed");
    lock.lock().unwrap();
    assert_eq!(run()["state"], "going");
}
