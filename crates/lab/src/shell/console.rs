//! Where the shell's lines come from: a terminal with line editing, or a pipe.

use std::cell::RefCell;
use std::io::{self, IsTerminal, Write};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::MemHistory;
use rustyline::validate::Validator;
use rustyline::{
    Cmd, CompletionType, ConditionalEventHandler, Config, Context, Editor, Event, EventContext, EventHandler,
    Helper, KeyEvent, RepeatCount,
};

use super::configure::PENDING;
use super::grammar::Mode;
use super::{Shell, ShellOptions, parse};

const UNSETTABLE: &str = "
  Selection     Can be unset
  access-info   yes
  topology      no; select another
  scenario      no; select another
  reference     yes, by name";

pub struct Console {
    /// None on a pipe.
    editor: Option<Editor<Completion, MemHistory>>,
}

impl Console {
    pub fn say(&mut self, line: &str) {
        _ = writeln!(io::stdout(), "{line}");
    }

    /// The answer in lower case. None at Ctrl-C or the end of input.
    pub fn ask(&mut self, question: &str) -> Option<String> {
        let answer = match &mut self.editor {
            Some(editor) => editor.readline(question).ok(),
            None => {
                self.say(question);
                piped_line().ok().flatten()
            }
        };
        answer.map(|answer| answer.trim().to_lowercase())
    }
}

fn piped_line() -> io::Result<Option<String>> {
    let mut line = String::new();
    let count = io::stdin().read_line(&mut line)?;
    Ok((count > 0).then(|| line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned()))
}

/// Blocks until the operator leaves, and says whether all went well. From a pipe, a failed command
/// or a change that is left uncommitted means that it did not.
pub fn run(options: ShellOptions) -> io::Result<bool> {
    let shell = Shell::new(options);
    if io::stdin().is_terminal() {
        at_a_terminal(shell).map(|()| true).map_err(io::Error::other)
    } else {
        from_a_pipe(shell)
    }
}

fn from_a_pipe(mut shell: Shell) -> io::Result<bool> {
    let (mut console, mut is_well) = (Console { editor: None }, true);
    // Where an entry failed to open. Its fields must not land on another, nor its `jump-host` open one.
    let mut failed_in = None;
    while !shell.has_quit
        && let Some(line) = piped_line()?
    {
        failed_in.take_if(|mode| *mode != shell.mode);
        match line
            .strip_suffix('?')
            .filter(|before| parse::password_at(&line).is_none() && !before.trim_start().starts_with("desc"))
        {
            Some(before) => shell.answer_question(before, &mut console, false),
            None if failed_in.is_some() && parse::may_name_a_field(&line) => {
                console.say("% Skipped a line of the entry that could not be opened.")
            }
            None if shell.obey(&line, &mut console, false, false) => {}
            None => {
                is_well = false;
                if parse::starts_an_entry(&shell.mode, &line) {
                    failed_in = Some(shell.mode.clone());
                }
            }
        }
    }
    if shell.is_dirty() {
        console.say("% The input ended with uncommitted changes, which were dropped.");
    }
    Ok(is_well && !shell.is_dirty())
}

fn at_a_terminal(shell: Shell) -> rustyline::Result<()> {
    let config = Config::builder()
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true)
        .max_history_size(1000)?
        .build();
    let (shell, question) = (Rc::new(RefCell::new(shell)), Question::default());
    let mut editor = Editor::with_history(config.clone(), MemHistory::with_config(&config))?;
    editor.set_helper(Some(Completion(shell.clone())));
    editor.bind_sequence(KeyEvent::from('?'), EventHandler::Conditional(Box::new(question.clone())));
    let (mut console, mut restored) = (Console { editor: Some(editor) }, (String::new(), String::new()));
    while let Some(editor) = console.editor.as_mut().filter(|_| !shell.borrow().has_quit) {
        let (prompt, (before, after)) = (shell.borrow().prompt(), std::mem::take(&mut restored));
        question.take();
        let typed = editor.readline_with_initial(&prompt, (&before, &after));
        let mut shell = shell.borrow_mut();
        match (typed, question.take()) {
            (Ok(line), Some(cursor)) => {
                let (before, after) = line.split_at_checked(cursor).unwrap_or((&line, ""));
                echo_question_mark(prompt.chars().count() + line.chars().count());
                shell.answer_question(before, &mut console, true);
                restored = (before.to_owned(), after.to_owned());
            }
            (Ok(text), None) => {
                let lines: Vec<&str> = text.split(['\n', '\r']).collect();
                if lines.iter().all(|line| parse::password_at(line).is_none()) && !text.trim().is_empty() {
                    editor.add_history_entry(text.trim_end())?;
                }
                let is_pasted = lines.len() > 1;
                let failed = lines.iter().position(|line| {
                    !shell.has_quit && !shell.obey(line, &mut console, !is_pasted, is_pasted)
                });
                if let Some(place) =
                    failed.filter(|place| lines[place + 1..].iter().any(|line| !line.trim().is_empty()))
                {
                    console.say(&format!(
                        "% The paste stopped at line {}; the lines before it stand.",
                        place + 1
                    ));
                }
            }
            (Err(ReadlineError::Interrupted), _) => {}
            (Err(ReadlineError::Eof), _)
                if shell.is_dirty() && rustix::termios::tcgetwinsize(io::stdin()).is_ok() =>
            {
                console.say(&format!("% {PENDING}"))
            }
            (Err(ReadlineError::Eof), _) => shell.has_quit = true,
            (Err(error), _) => return Err(error),
        }
    }
    Ok(())
}

/// At the end of the line above, which is `width` long: the key itself is never inserted.
fn echo_question_mark(width: usize) {
    let columns = rustix::termios::tcgetwinsize(io::stdin()).map_or(0, |size| usize::from(size.ws_col));
    if let Some(column) = width.checked_rem(columns) {
        _ = write!(io::stdout(), "\x1b[A\x1b[{}G?\r\n", column + 1);
    }
}

impl Shell {
    fn answer_question(&self, line: &str, console: &mut Console, is_on_screen: bool) {
        match parse::help(&self.mode, line, &|slot, values| self.names(slot, values)) {
            Ok(choices) => choices
                .iter()
                .for_each(|it| console.say(format!("  {:20} {}", it.token, it.description).trim_end())),
            Err(mistake) => self
                .explain(mistake, line, console, is_on_screen)
                .lines()
                .for_each(|line| console.say(&format!("% {line}"))),
        }
        if self.mode == Mode::Running
            && line.ends_with(' ')
            && matches!(&*line.trim().to_lowercase(), "n" | "no")
        {
            console.say(UNSETTABLE);
        }
    }
}

/// Ends the editing of a line at `?`, and notes where the cursor was.
#[derive(Clone, Default)]
struct Question(Arc<Mutex<Option<usize>>>);

impl Question {
    fn take(&self) -> Option<usize> {
        self.0.lock().ok()?.take()
    }
}

impl ConditionalEventHandler for Question {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext) -> Option<Cmd> {
        *self.0.lock().ok()? = Some(context.pos());
        Some(Cmd::AcceptLine)
    }
}

struct Completion(Rc<RefCell<Shell>>);

impl Completer for Completion {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        // The shell is busy while it asks a question of its own.
        let Ok(shell) = self.0.try_borrow() else { return Ok((cursor, Vec::new())) };
        Ok(parse::completions(&shell.mode, &line[..cursor], &|slot, values| shell.names(slot, values)))
    }
}

impl Hinter for Completion {
    type Hint = String;
}

impl Highlighter for Completion {}
impl Validator for Completion {}
impl Helper for Completion {}
