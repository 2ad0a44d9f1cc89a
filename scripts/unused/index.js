// Installed in place of large indirect libraries that Heddle never calls. See "Dependencies" in docs/contributing.md.
module.exports = {};
