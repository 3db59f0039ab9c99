<?php
// The wp-config.php of a run.
define('DB_NAME', 'wordpress');
define('DB_USER', 'bench');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:' . getenv('BENCH_DATABASE'));
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', 'http://' . $_SERVER['HTTP_HOST']);
define('WP_SITEURL', WP_HOME);
$table_prefix = 'wp_';

// WordPress asks no other host: no scheduled jobs, update checks, pings or mail.
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
add_filter_early('pre_http_request', fn() => new WP_Error('offline', 'The bench is offline.'));
add_filter_early('pre_wp_mail', fn() => false);

function add_filter_early($hook, $function) {
    $GLOBALS['wp_filter'][$hook][10][] = ['function' => $function, 'accepted_args' => 0];
}

require_once ABSPATH . 'wp-settings.php';
