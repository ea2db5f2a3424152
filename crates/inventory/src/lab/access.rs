//! From access-info to devices.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use netsextant_model::device::{Allow, JumpHost, Transport};
use netsextant_model::secret::Password;
use netsextant_model::trust::Trust;
use netsextant_model::{Device, Endpoint, Platform, Secret};
use netsextant_platforms::known;

use super::{Kind, Root, Tree};
use crate::error::ConfigError;
use crate::spec::{self, Source, SourcedHost, Spec};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DeviceType(usize);

impl DeviceType {
    /// In the order in which discovery reports them.
    const ALL: [(&str, Platform); 8] = [
        ("iosxr", known::IOS_XR),
        ("iosxe", known::IOS_XE),
        ("ios", known::IOS),
        ("nxos", known::NXOS),
        ("eos", known::EOS),
        ("junos", known::JUNOS),
        ("frr", known::FRR),
        ("host", known::LINUX),
    ];

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::ALL.len()).map(Self)
    }

    /// In any case; a whole word, or the start of only one.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim().to_ascii_lowercase();
        let started: Vec<Self> = Self::all().filter(|it| it.word().starts_with(&text)).collect();
        let words = |types: &[Self]| types.iter().map(|it| it.word()).collect::<Vec<_>>().join(", ");
        match (started.iter().find(|it| it.word() == text), &started[..]) {
            (Some(it), _) | (None, [it]) => Ok(*it),
            (None, []) => Err(format!("the type is one of {}", words(&Self::all().collect::<Vec<_>>()))),
            (None, several) => Err(format!("the type is ambiguous: {}", words(several))),
        }
    }

    pub fn of(entry: &Tree) -> Option<Self> {
        Self::parse(entry.text("type")?).ok()
    }

    pub fn word(self) -> &'static str {
        Self::ALL[self.0].0
    }

    /// Classic IOS has LLDP only where someone turned it on, so its lack is no news.
    pub fn may_lack_lldp(self) -> bool {
        self.platform() == known::IOS
    }

    /// Whether discovery fails for a device that has LLDP turned off, as Network Lab MCP's does.
    pub fn must_run_lldp(self) -> bool {
        self.platform() == known::IOS_XR
    }

    /// The same, for one that refuses to show its LLDP neighbours.
    pub fn must_answer_lldp(self) -> bool {
        [known::IOS_XR, known::IOS_XE, known::LINUX].contains(&self.platform())
    }

    pub fn platform(self) -> Platform {
        Self::ALL[self.0].1
    }
}

/// The selected access-info, valid.
pub struct AccessInfo {
    pub name: String,
    pub tree: Tree,
}

impl AccessInfo {
    pub fn active(root: &Root) -> Result<Self, ConfigError> {
        root.active(Kind::AccessInfo).map(|(name, tree)| Self { name, tree })
    }

    pub fn secrets(&self) -> Vec<Secret> {
        let entries = ["devices", "jump_hosts"].into_iter().flat_map(|key| self.tree.get(key).entries());
        entries
            .flat_map(|(_, it)| [it.text("password"), it.text("enable_password")])
            .flatten()
            .map(Secret::new)
            .collect()
    }

    pub fn inventory(&self) -> crate::Inventory {
        let device =
            |(name, _): (&str, _)| (name.to_owned(), self.device(name, &Tree::Null, Duration::from_secs(10)));
        crate::Inventory::of(self.tree.get("devices").entries().map(device))
    }

    /// `described` is the device's entry in the topology. With no type on either side, it is taken for IOS.
    pub fn device(&self, name: &str, described: &Tree, timeout: Duration) -> Result<Device, String> {
        let (spec, jump) = self.spec(name, described)?;
        let jump_host =
            jump.map(|(name, spec)| Ok::<_, String>(Arc::new(JumpHost { endpoint: endpoint(spec)?, name })));
        Ok(Device {
            name: name.to_owned(),
            platform: spec.platform.clone().and_then(Result::ok).unwrap_or(known::IOS),
            transport: spec.transport.clone().transpose()?.unwrap_or(Transport::Ssh),
            enable_password: spec.enable_password.clone().transpose()?,
            endpoint: Endpoint { jump_host: jump_host.transpose()?, ..endpoint(spec)? },
            trust: Trust::SystemRoots,
            timeout: Some(timeout),
            allow: Allow { terminal: true, ..Allow::READ },
            netbox_id: None,
            recognised: OnceLock::new(),
        })
    }

    /// The device, and its jump host with that one's name.
    fn spec(&self, name: &str, described: &Tree) -> Result<(Spec, Option<(String, Spec)>), String> {
        let file = format!("access-info '{}'", self.name);
        let entry = self.tree.get("devices").get(name);
        if !self.tree.get("devices").has(name) {
            return Err(format!("device '{name}' is not in {file}"));
        }
        let types = [entry, described].map(DeviceType::of);
        if let [Some(own), Some(other)] = types
            && own != other
        {
            return Err(format!(
                "device '{name}' is {} in {file}, and {} in the topology",
                own.word(),
                other.word()
            ));
        }
        let lacks = |what: &str, field: &str| format!("{what} has no {field} in {file}");
        let jump = entry.text("jump_host").map(|jump| {
            let spec = login(self.tree.get("jump_hosts").get(jump));
            spec.map(|spec| (jump.to_owned(), spec))
                .ok_or_else(|| lacks(&format!("jump host '{jump}'"), "address"))
        });
        let (jump, device) = (jump.transpose()?, format!("device '{name}'"));
        let mut spec = login(entry).ok_or_else(|| lacks(&device, "address"))?;
        let transport = entry.text("transport").ok_or_else(|| lacks(&device, "transport (ssh or telnet)"))?;
        spec.transport = Some(Ok(if transport == "telnet" { Transport::Telnet } else { Transport::Ssh }));
        spec.platform = types.into_iter().flatten().next().map(|it| Ok(it.platform()));
        spec.enable_password = entry.text("enable_password").map(spec::secret);
        Ok((spec, jump))
    }
}

fn login(entry: &Tree) -> Option<Spec> {
    Some(Spec {
        address: Some(spec::address(entry.text("address")?)),
        port: entry.text("port").map(spec::port),
        username: entry.text("username").map(spec::username),
        password: entry.text("password").map(|text| spec::secret(text).map(Password::Known)),
        host_key: entry.text("host_key").map(spec::host_key),
        ..Spec::default()
    })
}

fn endpoint(spec: Spec) -> Result<Endpoint, String> {
    crate::assemble::endpoint("", &spec, |_| Err("it can't be behind a jump host".into()))
}

/// The selected topology's devices, and their jump hosts, which are named `lab:NAME`.
pub(crate) fn source(root: &Root) -> Result<(Source, Vec<(String, Spec)>), ConfigError> {
    let ((name, topology), access) = (root.active(Kind::Topology)?, AccessInfo::active(root)?);
    let (mut source, mut jump_hosts) =
        (Source { name: format!("the lab '{name}'"), ..Source::default() }, Vec::new());
    for (name, described) in topology.get("devices").entries() {
        let unusable = |cause| (Spec { address: Some(Err(cause)), ..Spec::default() }, None);
        let (mut spec, jump) = access.spec(name, described).unwrap_or_else(unusable);
        let jump = jump.map(|(name, spec)| (format!("lab:{name}"), spec));
        spec.platform = spec.platform.or_else(|| DeviceType::of(described).map(|it| Ok(it.platform())));
        (spec.jump_host, spec.groups) =
            (jump.as_ref().map(|(name, _)| Ok(Some(name.clone()))), vec!["lab".into()]);
        jump_hosts.extend(jump);
        source.hosts.push(SourcedHost { name: name.to_owned(), spec, assumed: Spec::default() });
    }
    Ok((source, jump_hosts))
}
