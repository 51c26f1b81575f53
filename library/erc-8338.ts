// ERC-8338: skills as packages and tokens.

export { publishSkills, updateSkill } from "../core/flows/publish-skills.ts";
export { type Cipher, sharedKeyCipher } from "../core/packages/cipher.ts";
export { readFolder } from "../core/packages/folder.ts";
export { openSkill, packSkill, reviseSkill, type SkillPackage } from "../core/packages/skill.ts";
export { readCommitment, requireCommitted } from "../core/standards/skills/binding.ts";
