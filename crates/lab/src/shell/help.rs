//! The texts of `help`.

use netsextant_inventory::lab::Root;

use super::grammar::Topic;

const OVERVIEW: &str = "\
This shell keeps the files of a lab that an AI assistant works on.

  help workflow   From nothing to a working lab
  help claude     Attaching an assistant
  help cli        Keys, modes and commits
  help editor     Editing YAML

Press ? at any point to see what may follow.";

const WORKFLOW: &str = "\
1. Say how to log in. The assistant never sees this.
     configure
     access-info NAME
      device DEVICE
       type, address, transport, username, password
     commit
2. Select it:                root, running-config, access-info NAME, commit
3. Find the cabling:         root, discover topology, show, commit
4. Write the task:           root, scenario NAME, edit, commit
5. Select both:              root, running-config, topology NAME, scenario NAME, commit, end
6. Ask the assistant, and watch it work with: monitor terminal DEVICE";

const EDITOR: &str = "\
In a topology, a scenario or a reference, `edit` opens the candidate as YAML in $VISUAL, else $EDITOR,
else vim. Links and interfaces are changed there, and devices removed. Saving does not commit.
If the editor fails or the result is not valid, the candidate stays as it was. Comments are not kept.";

const CLI: &str = "\
  ?          What may follow          Tab        Complete a word
  Up, Down   Earlier lines            Ctrl-C     Drop the line
  Ctrl-V ?   Type a ?                 Ctrl-D     Leave, if nothing is pending

Keywords may be shortened. Changes go to a candidate, which holds one definition at a time.

  show       What is pending          commit     Save it
  exit       Up one level             clear      Drop it
  root       To the top               end        Leave configuration mode

What `show running-config access-info` prints can be pasted back in configuration mode.";

pub fn text(topic: Option<Topic>, root: &Root) -> String {
    match topic {
        None => OVERVIEW.into(),
        Some(Topic::Workflow) => WORKFLOW.into(),
        Some(Topic::Editor) => EDITOR.into(),
        Some(Topic::Cli) => CLI.into(),
        Some(Topic::Claude) => {
            let folder = root.0.to_string_lossy();
            let serve =
                format!("netsextant lab --root {} serve", shlex::try_quote(&folder).unwrap_or_default());
            format!(
                "Register the lab's server once:\n\n  claude mcp add network-lab -- {serve}\n  codex mcp add network-lab -- {serve}\n\n\
                 Then ask the assistant to read its execution instructions and carry out the scenario.\n\
                 Each of its calls reads the committed files, so a commit needs no restart."
            )
        }
    }
}
