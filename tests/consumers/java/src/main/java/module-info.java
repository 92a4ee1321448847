module app {
    requires dev.gangway;
}
