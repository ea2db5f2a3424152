//! Every command of every mode. Parsing, help and completion all read this one table.

use std::sync::LazyLock;

use netsextant_inventory::lab::Kind;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mode {
    Exec,
    Config,
    Running,
    /// In the open definition, which is of this kind.
    Definition(Kind),
    /// In one entry of the open definition.
    Entry(Section, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    TopologyDevice,
    AccessDevice,
    JumpHost,
}

impl Section {
    pub fn key(self) -> &'static str {
        if self == Self::JumpHost { "jump_hosts" } else { "devices" }
    }

    pub fn word(self) -> &'static str {
        if self == Self::JumpHost { "jump-host" } else { "device" }
    }

    pub fn kind(self) -> Kind {
        if self == Self::TopologyDevice { Kind::Topology } else { Kind::AccessInfo }
    }
}

/// What a command does. The values that were typed come with it, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Configure,
    Quit,
    Help(Option<Topic>),
    ShowVersion,
    ShowCommitted,
    ShowActive(Kind),
    ShowPending,
    ShowLogs,
    ShowLogSummary,
    DeleteLogs { with_folders: bool },
    Monitor,
    EnterRunning,
    Discover { is_partial: bool },
    Open(Kind),
    Delete(Kind),
    Select(Kind),
    Deselect(Kind),
    Describe,
    Edit,
    Enter(Section),
    Remove(Section),
    Set(&'static str),
    Unset(&'static str),
    Commit,
    Clear,
    Root,
    Exit,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Claude,
    Workflow,
    Editor,
    Cli,
}

/// What a value may be, and so what is offered for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Definition {
        kind: Kind,
        may_be_new: bool,
    },
    Entry {
        section: Section,
        may_be_new: bool,
    },
    SelectedReference,
    /// A field of a device; of a jump host if the flag is set.
    Field(&'static str, bool),
    RestOfLine,
    LogDevice,
    LogFile,
    MonitoredDevice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    /// With its help.
    Key(&'static str, &'static str),
    Value(Slot),
}

pub struct Rule {
    pub applies: Box<dyn Fn(&Mode) -> bool + Send + Sync>,
    pub words: Vec<Word>,
    pub command: Command,
}

const SHOW: Word = Word::Key("show", "Show information");
const NO: Word = Word::Key("no", "Remove or unset");
const RUNNING_CONFIG: Word = Word::Key("running-config", "What is committed");
const KIND_HELP: [&str; 4] =
    ["Addresses and logins", "Devices and links", "A task for the assistant", "Guidance for the assistant"];
/// As typed, as stored, and its help.
pub const FIELDS: [(&str, &str, &str); 9] = [
    ("type", "type", "Operating system"),
    ("address", "address", "Management address"),
    ("transport", "transport", "How to connect"),
    ("port", "port", "TCP port"),
    ("username", "username", "Login name"),
    ("password", "password", "Login password"),
    ("host-key", "host_key", "Which SSH host keys to accept"),
    ("enable-password", "enable_password", "Password for enable"),
    ("jump-host", "jump_host", "Jump host to go through"),
];

pub static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let mut table = Table(Vec::new());
    table.exec();
    table.config();
    table.definitions();
    table.everywhere();
    table.0
});

struct Table(Vec<Rule>);

fn kind_word(kind: Kind) -> Word {
    Word::Key(kind.word(), KIND_HELP[kind as usize])
}

impl Table {
    fn add(
        &mut self,
        applies: impl Fn(&Mode) -> bool + Send + Sync + 'static,
        words: &[Word],
        command: Command,
    ) {
        self.0.push(Rule { applies: Box::new(applies), words: words.to_vec(), command });
    }

    fn exec(&mut self) {
        use Word::{Key, Value};
        let mut add = |words: &[Word], command| self.add(|mode| *mode == Mode::Exec, words, command);
        let configure = Key("configure", "Enter configuration mode");
        add(&[configure], Command::Configure);
        add(&[configure, Key("terminal", "From this terminal")], Command::Configure);
        add(&[SHOW, RUNNING_CONFIG], Command::ShowCommitted);
        Kind::ALL
            .into_iter()
            .for_each(|kind| add(&[SHOW, RUNNING_CONFIG, kind_word(kind)], Command::ShowActive(kind)));
        add(
            &[SHOW, RUNNING_CONFIG, kind_word(Kind::Reference), Value(Slot::SelectedReference)],
            Command::ShowActive(Kind::Reference),
        );
        add(&[SHOW, Key("version", "This program's version")], Command::ShowVersion);

        let (logging, device, file) =
            (Key("logging", "Terminal logs"), Value(Slot::LogDevice), Value(Slot::LogFile));
        add(&[SHOW, logging], Command::ShowLogs);
        add(&[SHOW, logging, Key("summary", "Count the logs of each device")], Command::ShowLogSummary);
        add(&[SHOW, logging, device], Command::ShowLogs);
        add(&[SHOW, logging, device, file], Command::ShowLogs);
        let (delete, all, folders) = (
            Key("delete", "Delete files"),
            Key("all", "Every log"),
            Key("directory", "The logs and their folder"),
        );
        let [logs_only, with_folders] =
            [false, true].map(|with_folders| Command::DeleteLogs { with_folders });
        add(&[delete, logging, all], logs_only);
        add(&[delete, logging, all, folders], with_folders);
        add(&[delete, logging, device, all], logs_only);
        add(&[delete, logging, device, folders], with_folders);
        add(&[delete, logging, device, file], logs_only);

        let watched = Value(Slot::MonitoredDevice);
        add(
            &[Key("monitor", "Watch, read-only"), Key("terminal", "A device's terminal"), watched],
            Command::Monitor,
        );
        add(
            &[Key("terminal", "Terminals"), Key("monitor", "Watch one, read-only"), watched],
            Command::Monitor,
        );
        add(&[Key("exit", "Leave the shell")], Command::Quit);
        add(&[Key("quit", "Leave the shell")], Command::Quit);
    }

    fn config(&mut self) {
        use Word::{Key, Value};
        let mut add = |words: &[Word], command| self.add(|mode| *mode == Mode::Config, words, command);
        add(&[Key("running-config", "Select the active definitions")], Command::EnterRunning);
        let discover =
            [Key("discover", "Ask the devices"), Key("topology", "Build a topology from their neighbours")];
        let (l3, partial) = (
            Key("l3", "With addresses, which are always read"),
            Key("partial", "Go on without failed devices, and remove nothing"),
        );
        for options in [&[][..], &[l3], &[partial], &[l3, partial], &[partial, l3]] {
            add(&[&discover, options].concat(), Command::Discover { is_partial: options.contains(&partial) });
        }
        let name = |kind, may_be_new| Value(Slot::Definition { kind, may_be_new });
        Kind::ALL.into_iter().for_each(|kind| add(&[kind_word(kind), name(kind, true)], Command::Open(kind)));
        Kind::ALL
            .into_iter()
            .for_each(|kind| add(&[NO, kind_word(kind), name(kind, false)], Command::Delete(kind)));

        let mut add = |words: &[Word], command| self.add(|mode| *mode == Mode::Running, words, command);
        Kind::ALL
            .into_iter()
            .for_each(|kind| add(&[kind_word(kind), name(kind, false)], Command::Select(kind)));
        add(&[NO, kind_word(Kind::AccessInfo)], Command::Deselect(Kind::AccessInfo));
        add(
            &[NO, kind_word(Kind::Reference), Value(Slot::SelectedReference)],
            Command::Deselect(Kind::Reference),
        );
    }

    fn definitions(&mut self) {
        use Word::{Key, Value};
        let description = [Key("description", "Describe it"), Value(Slot::RestOfLine)];
        self.add(|mode| *mode == Mode::Definition(Kind::Topology), &description, Command::Describe);
        for section in [Section::TopologyDevice, Section::AccessDevice, Section::JumpHost] {
            let around = move |mode: &Mode| *mode == Mode::Definition(section.kind());
            let within = move |mode: &Mode| matches!(mode, Mode::Entry(own, _) if *own == section);
            let key = Key(
                section.word(),
                if section == Section::JumpHost { "A host to go through" } else { "A device" },
            );
            self.add(
                around,
                &[key, Value(Slot::Entry { section, may_be_new: true })],
                Command::Enter(section),
            );
            let is_removable = section != Section::TopologyDevice;
            if is_removable {
                self.add(
                    around,
                    &[NO, key, Value(Slot::Entry { section, may_be_new: false })],
                    Command::Remove(section),
                );
            }
            let count = [1, FIELDS.len(), FIELDS.len() - 2][section as usize];
            for &(typed, field, help) in &FIELDS[..count] {
                self.add(
                    within,
                    &[Key(typed, help), Value(Slot::Field(field, section == Section::JumpHost))],
                    Command::Set(field),
                );
            }
            for &(typed, field, help) in FIELDS[..count].iter().filter(|_| is_removable) {
                self.add(within, &[NO, Key(typed, help)], Command::Unset(field));
            }
        }
        let has_editor = |mode: &Mode| matches!(mode, Mode::Definition(kind) if *kind != Kind::AccessInfo);
        self.add(has_editor, &[Key("edit", "Edit it as YAML")], Command::Edit);
    }

    fn everywhere(&mut self) {
        use Word::Key;
        let mut add = |words: &[Word], command| self.add(|mode| *mode != Mode::Exec, words, command);
        add(&[SHOW], Command::ShowPending);
        add(&[SHOW, Key("configuration", "Changes that are not committed")], Command::ShowPending);
        add(&[SHOW, RUNNING_CONFIG], Command::ShowCommitted);
        add(&[Key("commit", "Save the changes")], Command::Commit);
        add(&[Key("clear", "Drop the changes")], Command::Clear);
        add(&[Key("end", "Leave configuration mode")], Command::End);
        add(&[Key("exit", "Go up one level")], Command::Exit);
        self.add(
            |mode| !matches!(mode, Mode::Exec | Mode::Config),
            &[Key("root", "Go to the top of configuration mode")],
            Command::Root,
        );

        let help = Key("help", "How to use the lab");
        self.add(|_| true, &[help], Command::Help(None));
        for (word, description, topic) in [
            ("claude", "Attaching an assistant", Topic::Claude),
            ("workflow", "From nothing to a working lab", Topic::Workflow),
            ("editor", "Editing YAML", Topic::Editor),
            ("cli", "Keys, modes and commits", Topic::Cli),
        ] {
            self.add(|_| true, &[help, Key(word, description)], Command::Help(Some(topic)));
        }
    }
}
