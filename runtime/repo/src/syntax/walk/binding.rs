//! Applying a rule that says what a name stands for.

use tree_sitter::Node;

use super::{Context, Walk};
use crate::syntax::findings::MAX_NAME;
use crate::syntax::grammar::Rule;
use crate::syntax::selector::Selector;
use crate::syntax::usage::{Binding, Relation, UNKNOWN, chain_of_type, chain_of_value};

impl Walk<'_, '_> {
    /// `outer` is the holder around the node at hand, which may itself be a definition.
    pub(super) fn bind(&mut self, rule: &Rule, context: &Context, outer: Option<usize>) {
        let named = rule.select(&self.path, context.scope, &self.view);
        let Some(first) = named.first().map(|&node| self.view.text_of(node)) else { return };
        let select = |selector: &Option<Selector>| {
            selector.as_ref().map(|own| own.select(&self.path, &self.view)).unwrap_or_default()
        };
        let (targets, text) = (select(&rule.to), |node: &Node| self.view.text_of(*node));
        let member = select(&rule.member).first().map(|node| text(node).to_owned());
        let relation = rule.declared.relation.expect("a rule that binds has a relation");
        let as_type = |node: &Node| chain_of_type(text(node), &self.grammar.wrappers);
        let (mut holder, mut pairs) = (outer, Vec::new());
        match relation {
            Relation::Import | Relation::Package | Relation::Wildcard => {
                for module in self.prefixed(targets.iter().map(Node::byte_range).collect(), context)
                {
                    let mut parts = module.split(['.', ':', '/', '\\', '-']);
                    pairs.push(match relation {
                        Relation::Wildcard => ("*".to_owned(), module),
                        Relation::Package => {
                            let package = parts.next().unwrap_or_default();
                            (package.to_owned(), package.to_owned())
                        }
                        _ if !rule.declared.name.is_empty() => (first.to_owned(), module),
                        // Go leaves a major version out of a package's name.
                        _ => {
                            let name = parts.rfind(|part| !is_version(part, &module));
                            (name.unwrap_or_default().to_owned(), module)
                        }
                    });
                }
            }
            Relation::Type | Relation::Field => {
                let dot = if relation == Relation::Field { "." } else { "" };
                let target = targets.first().map_or(UNKNOWN.to_owned(), as_type);
                let names = named.iter().filter_map(|node| variable(text(node)));
                pairs.extend(names.map(|name| ([dot, &name].concat(), target.clone())));
            }
            Relation::Value => {
                // Of several names, only the first is taken to get the value.
                let value = targets.first().map(|node| chain_of_value(text(node)));
                let values = value.into_iter().chain(std::iter::repeat(Some(UNKNOWN.to_owned())));
                let names = named.iter().map(|node| variable(text(node)));
                pairs.extend(names.zip(values).filter_map(|(name, value)| name.zip(value)));
            }
            Relation::Default => {
                let value = targets.first().and_then(|node| chain_of_value(text(node)));
                pairs.extend(value.map(|value| ("default".to_owned(), value)));
            }
            Relation::Base | Relation::Returns | Relation::Owner if context.holder != outer => {
                holder = context.holder;
                pairs.extend(targets.iter().map(|node| (String::new(), as_type(node))));
            }
            Relation::Base | Relation::Returns | Relation::Owner => {}
        }
        let at = self.path[self.path.len() - 1].end_byte() as u32;
        let holder = holder.map(|holder| holder as u32);
        pairs.retain(|(name, target)| name.len().max(target.len()) <= MAX_NAME);
        self.findings.usage.bindings.extend(pairs.into_iter().map(|(name, target)| Binding {
            name,
            holder,
            at,
            relation,
            target,
            member: member.clone(),
        }));
    }
}

fn is_version(part: &str, module: &str) -> bool {
    module.contains('/') && part.strip_prefix('v').is_some_and(|rest| rest.parse::<u8>().is_ok())
}

/// The name of a variable, or of the object's own field after a dot. A pattern has none.
fn variable(text: &str) -> Option<String> {
    let text = text.trim_start_matches(['$', '*', '&', ' ']);
    let field =
        ["self.", "this.", "this->", "@"].into_iter().find_map(|own| text.strip_prefix(own));
    let name = field.unwrap_or(text);
    let is_plain =
        !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    is_plain.then(|| [field.map_or("", |_| "."), name].concat())
}
