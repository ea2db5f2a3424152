//! A simulated network, with a configuration, a home and a state folder of its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use netsextant_sim::{Access, Device, Network, Os, Script, Seen, Simulation};
use serde_json::Value;
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::client::Client;

pub struct Lab {
    pub simulation: Simulation,
    folder: TempDir,
    runtime: Runtime,
}

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Lab {
    pub fn of(network: Network) -> Self {
        let runtime = Runtime::new().unwrap();
        let simulation = runtime.block_on(Simulation::start(network)).unwrap();
        let lab = Self { simulation, folder: TempDir::new().unwrap(), runtime };
        lab.write("netsextant.yaml", &lab.simulation.configuration());
        lab
    }

    /// Puts another network in this one's place, with the state folder as it is. `more` ends the configuration.
    pub fn rebuild(&mut self, network: Network, more: &str) {
        self.simulation = self.runtime.block_on(Simulation::start(network)).unwrap();
        // A new port may be another device's old one.
        _ = std::fs::remove_file(self.path("state/known_hosts"));
        self.write("netsextant.yaml", &format!("{}{more}\n", self.simulation.configuration()));
    }

    /// One device, called `r1`.
    pub fn one(os: Os, shape: impl FnOnce(&mut Device)) -> Self {
        let mut network = Network::default();
        shape(network.add("r1", os));
        Self::of(network)
    }

    /// Devices called `r1` and up.
    pub fn many(count: usize, os: Os, shape: impl Fn(usize, &mut Device)) -> Self {
        let mut network = Network::default();
        (1..=count).for_each(|number| shape(number, network.add(&format!("r{number}"), os)));
        Self::of(network)
    }

    /// EOS devices on eAPI, called `r1` and up, with `eos.yml` as their inventory.
    pub fn eapi(count: usize, shape: impl Fn(usize, &mut Device)) -> Self {
        let lab = Self::many(count, Os::Eos, |number, device| {
            device.access = Access::Eapi;
            shape(number, device);
        });
        lab.write("eos.yml", &lab.simulation.eos_inventory());
        lab
    }

    pub fn empty() -> Self {
        Self::of(Network::default())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn edit(self, change: impl FnOnce(String) -> String) -> Self {
        self.write(
            "netsextant.yaml",
            &change(std::fs::read_to_string(self.path("netsextant.yaml")).unwrap()),
        );
        self
    }

    /// Adds lines to the configuration. Indented ones are more devices.
    pub fn with(self, lines: &str) -> Self {
        self.edit(|text| format!("{text}{lines}\n"))
    }

    pub fn with_defaults(self, keys: &str) -> Self {
        self.edit(|text| text.replacen("defaults: {", &format!("defaults: {{{keys}, "), 1))
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(crate::program());
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.path("home"));
        command
            .env("NETSEXTANT_CONFIG", self.path("netsextant.yaml"))
            .env("NETSEXTANT_STATE_DIR", self.path("state"));
        command.env("TMUX_TMPDIR", self.folder.path());
        command
    }

    /// Makes this folder a lab's root, with these devices in its selected access-info and topology, `demo`.
    pub fn with_lab_files(self) -> Self {
        assert_eq!(
            self.run(&["lab", "init", "--demo", "--root", self.folder.path().to_str().unwrap()]).status,
            0
        );
        self.write("lab/access-info/demo.yaml", &self.simulation.access_info());
        let devices: String = self.simulation.seen().map(|(name, _)| format!("  {name}: {{}}\n")).collect();
        self.write("lab/topologies/demo.yaml", &format!("name: demo\ndevices:\n{devices}"));
        self
    }

    pub fn lab_command(&self, subcommand: &str) -> Command {
        let mut command = self.command();
        command.args(["lab", subcommand]).env("NETSEXTANT_LAB_ROOT", self.folder.path());
        command
    }

    /// Pipes lines to the lab's shell. `; ` stands for a line break.
    pub fn shell(&self, lines: &str) -> Ran {
        self.write("input", &lines.replace("; ", "\n"));
        finish(self.lab_command("cli").stdin(std::fs::File::open(self.path("input")).unwrap()))
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        finish(self.command().args(arguments))
    }

    /// The rows of a command, whose words are between spaces.
    #[track_caller]
    pub fn rows(&self, line: &str) -> Vec<Value> {
        let ran = self.run(&Vec::from_iter(line.split(' ').chain(["--json"])));
        let mut answer: Value =
            serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr));
        serde_json::from_value(answer["rows"].take()).unwrap()
    }

    pub fn client(&self) -> Client {
        Client::start(self.command(), "2025-11-25")
    }

    pub fn seen(&self, device: &str) -> Seen {
        self.simulation.seen().find(|(name, _)| *name == device).unwrap().1
    }

    pub fn state_files(&self) -> Vec<PathBuf> {
        files_in(&self.path("state"))
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        if self.path("logs").exists() || self.path("state/logs").exists() {
            _ = Command::new("tmux")
                .env("TMUX_TMPDIR", self.folder.path())
                .args(["-L", "network-lab-mcp", "kill-server"])
                .output();
        }
    }
}

pub fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

pub fn script(device: &mut Device, command: &str, script: Script) {
    device.quirks.scripts.push((command.into(), script));
}

pub fn prints(device: &mut Device, command: &str, text: impl Into<Vec<u8>>) {
    script(device, command, Script::Print(text.into()));
}

pub const FOR_EVER: Duration = Duration::from_secs(3600);

#[track_caller]
pub fn eventually(condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(60), "it never came true");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A loopback port that nothing listens on.
pub fn closed_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
