//! What `init` needs to know: where the devices come from, and how to log in. A flag answers in place of a person.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use netsextant_cli::exit::Stopped;
use netsextant_cli::process::environment;
use netsextant_cli::terminal::remark;
use netsextant_engine::Ranges;
use netsextant_inventory::{Format, file, spec};

use super::{Arguments, terminal};
use crate::login_flags::{LoginFlags, host_and_port};

pub enum Devices {
    Inventory(Format, PathBuf),
    NetBox(String),
    /// With the ranges in which its neighbours are followed.
    Seed(String, Ranges),
}

impl Devices {
    pub fn describe(&self) -> String {
        match self {
            Self::Inventory(format, path) => format!("{} ({})", path.display(), format.key()),
            Self::NetBox(url) => format!("NetBox at {url}"),
            Self::Seed(address, _) => address.clone(),
        }
    }
}

pub async fn devices(arguments: &Arguments, may_ask: bool) -> Result<Devices, Stopped> {
    if let Some(path) = &arguments.inventory {
        return inventory_at(path, arguments.format).map_err(Stopped::Usage);
    } else if let Some(url) = &arguments.netbox {
        return Ok(Devices::NetBox(url.clone()));
    } else if let Some(address) = &arguments.device {
        return Ok(Devices::Seed(
            address.clone(),
            Ranges::parse(&arguments.within.join(",")).map_err(Stopped::Usage)?,
        ));
    }
    let mut found = at_hand()?;
    let mut choices: Vec<String> = found.iter().map(Devices::describe).collect();
    if !may_ask {
        return match found.pop() {
            Some(only) if found.is_empty() => Ok(only),
            Some(_) => Err(Stopped::Usage(format!("there are several inventories here; name one with --inventory or --netbox: {}", choices.join(", ")))),
            None => Err(Stopped::Usage("there is no inventory in this folder; name one with --inventory PATH, or a device with --device ADDRESS".into())),
        };
    }
    choices
        .extend(["One device, and if you like its neighbours", "An inventory elsewhere"].map(String::from));
    let choice = terminal::choose("Where are your devices listed?", &choices).await?;
    if choice < found.len() {
        Ok(found.swap_remove(choice))
    } else if choice > found.len() {
        let parse =
            |typed: &str| inventory_at(&file::resolve(typed, Path::new(""), &environment), arguments.format);
        terminal::ask("Its file or folder (Ansible, Nornir, Oxidized, containerlab or CSV)", parse).await
    } else {
        let address = terminal::ask("The device's address", |typed| {
            spec::address(host_and_port(typed).0).map(|_| typed.to_owned())
        })
        .await?;
        let question =
            "To follow its neighbours, the addresses that may be sent your login, such as 10.0.0.0/24 [none]";
        Ok(Devices::Seed(address, terminal::ask(question, Ranges::parse).await?))
    }
}

/// Those of the working directory and of Ansible's variables, or else Oxidized's or NetBox.
fn at_hand() -> Result<Vec<Devices>, Stopped> {
    let here = std::env::current_dir()?;
    let mut found = Format::find_in(&here);
    // An inventory can name a program to run, and says where a password goes.
    if !found.is_empty() && here.metadata()?.permissions().mode() & 0o002 != 0 {
        remark(
            "Everyone can write this folder, so an inventory in it is taken only if --inventory names it.",
        );
        found.clear();
    }
    // Ansible would take these in place of the folder's own, so they are offered beside it.
    let listed = environment("ANSIBLE_INVENTORY").unwrap_or_default();
    let settings = environment("ANSIBLE_CONFIG").filter(|_| listed.is_empty());
    for named in listed.split(',').chain(settings.as_deref()).filter(|it| Path::new(it).exists()) {
        let path = std::path::absolute(named)?;
        if path != here.join("ansible.cfg") && found.iter().all(|(_, it)| *it != path) {
            found.push((Format::Ansible, path));
        }
    }
    if found.is_empty() {
        found.extend(
            std::env::home_dir().into_iter().flat_map(|home| Format::find_in(&home.join(".config/oxidized"))),
        );
    }
    let netbox = environment("NETBOX_URL").filter(|url| !url.is_empty() && found.is_empty());
    Ok(found
        .into_iter()
        .map(|(format, path)| Devices::Inventory(format, path))
        .chain(netbox.map(Devices::NetBox))
        .collect())
}

fn inventory_at(typed: &Path, format: Option<Format>) -> Result<Devices, String> {
    let path = std::path::absolute(typed).ok().filter(|it| it.exists());
    let path = path.ok_or_else(|| format!("there is no file or folder {}", typed.display()))?;
    let mut found = match format {
        Some(format) => vec![(format, path)],
        None if path.is_dir() => match &Format::find_in(&path)[..] {
            [] => vec![(Format::Ansible, path)],
            // As with `ansible -i`, all its files are meant, unless it is a whole repository.
            [(Format::Ansible, _)] if !path.join(".git").exists() => vec![(Format::Ansible, path)],
            found => found.to_vec(),
        },
        None => vec![(Format::of_file(&path), path)],
    };
    if found.len() > 1 {
        let all: Vec<String> =
            found.into_iter().map(|(format, path)| Devices::Inventory(format, path).describe()).collect();
        return Err(format!(
            "that folder holds several inventories; name one, or its --format: {}",
            all.join(", ")
        ));
    }
    let (format, path) = found.swap_remove(0);
    Ok(Devices::Inventory(format, path))
}

/// Completes `login`. `has_inventory` says that the devices may have logins already.
pub async fn login(login: &mut LoginFlags, has_inventory: bool) -> Result<(), Stopped> {
    let as_it_is = if has_inventory {
        "As the inventory says, or else with my ssh keys"
    } else {
        "With my ssh keys or agent"
    };
    let choices = [
        as_it_is,
        "With a password that I type now, kept in the configuration file",
        "With a password in an environment variable",
        "With a password that a command prints, such as a password manager's",
        "With a key file",
    ];
    let choice = terminal::choose("How do you log in?", &choices.map(String::from)).await?;
    if login.username.is_none() && (choice > 0 || !has_inventory) {
        let parse = |typed: &str| {
            (!typed.is_empty()).then(|| spec::username(typed).map(|_| typed.to_owned())).transpose()
        };
        login.username = terminal::ask("User name [as ssh would choose]", parse).await?;
    }
    match choice {
        0 => {}
        1 => login.password = Some(terminal::ask_password().await?),
        2 => {
            let parse = |typed: &str| {
                let name = if typed.is_empty() { "NET_PASSWORD" } else { typed.trim_start_matches('$') };
                spec::secret_from_environment(name, &environment).map(|_| name.to_owned())
            };
            login.password_env = Some(terminal::ask("The variable's name [NET_PASSWORD]", parse).await?);
        }
        3 => {
            let parse = |typed: &str| {
                if typed.is_empty() { Err("type a command".into()) } else { Ok(typed.to_owned()) }
            };
            login.password_command = Some(terminal::ask("The command", parse).await?);
        }
        _ => {
            let parse = |typed: &str| {
                Some(file::resolve(typed, Path::new(""), &environment))
                    .filter(|it| it.is_file())
                    .ok_or("there is no such file".into())
            };
            login.key_file = Some(terminal::ask("The key file", parse).await?);
        }
    }
    Ok(())
}
