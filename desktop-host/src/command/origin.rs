//! Where a new project gets Postern's crates from: by default, where this command came from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// The folder of the library crate in a checkout.
const LIBRARY_FOLDER: &str = "rasterizer";

#[derive(Debug, PartialEq)]
pub enum Origin {
    /// The root of a checkout.
    Checkout(PathBuf),
    Git {
        url: String,
        revision: Option<String>,
    },
    /// The registry, at this command's version.
    Registry,
}

impl Origin {
    /// The origin that `--postern` names: a folder, or a git URL that may end in `#REVISION`.
    pub fn named(name: &str) -> Result<Self> {
        if name.contains("://") {
            return Ok(Self::git(name));
        }
        ensure!(!name.starts_with("git@"), "{name}: Cargo needs this as a URL, such as ssh://git@host/postern.git");
        let root = Path::new(name).canonicalize().with_context(|| format!("--postern {name}"))?;
        ensure!(
            is_checkout(&root),
            "--postern {name}: is not a checkout of Postern; it has no {LIBRARY_FOLDER}/Cargo.toml"
        );
        Ok(Self::Checkout(root))
    }

    /// Where this command was installed or built from.
    pub fn own() -> Self {
        let built_in = Path::new(env!("CARGO_MANIFEST_DIR")).parent().filter(|root| is_checkout(root));
        let installed = installed_package().and_then(|package| Self::of_git_package(&package));
        installed.or(built_in.map(|root| Self::Checkout(root.into()))).unwrap_or(Self::Registry)
    }

    /// The origin of a package that Cargo lists as `NAME VERSION (git+URL#REVISION)`.
    fn of_git_package(package: &str) -> Option<Self> {
        Some(Self::git(package.split_once(" (git+")?.1.strip_suffix(')')?))
    }

    fn git(address: &str) -> Self {
        let (url, revision) = address.rsplit_once('#').map_or((address, None), |(url, revision)| (url, Some(revision)));
        // Cargo notes the branch or tag as a query, which the revision makes needless.
        let url = url.split_once('?').map_or(url, |(url, _)| url);
        Self::Git { url: url.into(), revision: revision.map(String::from) }
    }

    /// The keys of a Cargo dependency on the crate that lies in `folder` of a checkout.
    pub fn dependency(&self, folder: &str) -> Result<String> {
        Ok(match self {
            Self::Checkout(root) => {
                let path = root.join(folder);
                let text = path.to_str().with_context(|| format!("{}: Cargo needs a path in UTF-8", path.display()))?;
                format!("path = {}", toml_string(text))
            }
            Self::Git { url, revision: None } => format!("git = {}", toml_string(url)),
            Self::Git { url, revision: Some(revision) } => {
                format!("git = {}, rev = {}", toml_string(url), toml_string(revision))
            }
            Self::Registry => format!("version = {}", toml_string(env!("CARGO_PKG_VERSION"))),
        })
    }
}

fn is_checkout(root: &Path) -> bool {
    root.join(LIBRARY_FOLDER).join("Cargo.toml").is_file()
}

/// This package's entry in the list that `cargo install` keeps beside its `bin` folder.
fn installed_package() -> Option<String> {
    let list = std::env::current_exe().ok()?.canonicalize().ok()?.parent()?.parent()?.join(".crates2.json");
    let list: serde_json::Value = serde_json::from_slice(&std::fs::read(list).ok()?).ok()?;
    list["installs"].as_object()?.keys().find(|key| key.starts_with(concat!(env!("CARGO_PKG_NAME"), " "))).cloned()
}

/// JSON's strings are TOML's too, but for the one control character that JSON leaves bare.
fn toml_string(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_git_install_pins_its_revision() {
        let origin =
            Origin::of_git_package("postern-desktop 0.1.0 (git+file:///src/a%20b?branch=main#0a1b2c)").unwrap();
        assert_eq!(origin.dependency("baker").unwrap(), r#"git = "file:///src/a%20b", rev = "0a1b2c""#);
        assert_eq!(Origin::of_git_package("postern-desktop 0.1.0 (path+file:///src/postern/desktop-host)"), None);
    }
}
