<?php
// Sets the site up if it is new, carries out the orders, and prints each saved article's path.
//     php publish.php ORDERS.json THEME LOCALE PERMALINKS
const FIRST_ID = 100;  // above the ids that setting up takes
const ID_STEP = 10;  // leaves room for revisions

[, $orders, $bench_theme, $bench_locale, $bench_permalinks] = $argv;
$site = json_decode(file_get_contents($orders));
$_SERVER['HTTP_HOST'] = 'bench.invalid';
define('WP_INSTALLING', true);
define('WP_DEFAULT_THEME', $bench_theme);
require 'wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

function set_up($site, $locale, $permalinks) {
    global $wp_rewrite;
    switch_to_locale($locale);
    wp_install($site->name, 'admin', 'admin@example.invalid', true, '', wp_generate_password(), $locale);
    foreach ([1, 2, 3] as $sample) {
        wp_delete_post($sample, true);
    }
    $wp_rewrite->set_permalink_structure($permalinks);
    delete_option('rewrite_rules');
    $about = wp_insert_post([
        'post_type' => 'page',
        'post_status' => 'publish',
        'post_author' => 1,
        'post_title' => $site->about_title,
        'post_name' => 'about',
        'post_content' => implode("\n\n", $site->about),
    ]);
    $menu = wp_create_nav_menu('Main');
    $add = fn($type, $object, $id) => wp_update_nav_menu_item($menu, 0, [
        'menu-item-type' => $type,
        'menu-item-object' => $object,
        'menu-item-object-id' => $id,
        'menu-item-status' => 'publish',
    ]);
    foreach ($site->categories as $name) {
        $add('taxonomy', 'category', wp_create_category($name));
    }
    $add('post_type', 'page', $about);
    set_theme_mod('nav_menu_locations', ['primary' => $menu]);
}

function as_block($block) {
    $text = esc_html($block->text);
    $entries = str_replace("\n", '</li><li>', $text);
    [$name, $html] = match ($block->kind) {
        'paragraph' => ['paragraph', "<p>$text</p>"],
        'heading' => ['heading', "<h2>$text</h2>"],
        'quote' => ['quote', "<blockquote class=\"wp-block-quote\"><p>$text</p></blockquote>"],
        'list' => ['list', "<ul><li>$entries</li></ul>"],
        'page_break' => ['nextpage', '<!--nextpage-->'],
    };
    return "<!-- wp:$name -->\n$html\n<!-- /wp:$name -->";
}

function author_id($name) {
    $login = 'writer' . crc32($name) % 1000;
    $fields = ['user_login' => $login, 'user_pass' => wp_generate_password(), 'display_name' => $name];
    return username_exists($login) ?: wp_insert_user($fields + ['role' => 'author']);
}

function save($article) {
    $id = FIRST_ID + ID_STEP * $article->id;
    $fields = wp_slash([
        'post_title' => $article->title,
        'post_content' => implode("\n\n", array_map('as_block', $article->blocks)),
    ]);
    if (get_post($id)) {
        wp_update_post($fields + ['ID' => $id]);
    } else {
        wp_insert_post($fields + [
            'import_id' => $id,
            'post_status' => 'publish',
            'post_author' => author_id($article->author),
            'post_date' => str_replace('T', ' ', $article->time),
            'post_category' => [get_cat_ID($article->category)],
            'tags_input' => $article->tags,
        ]);
        foreach ($article->comments as $comment) {
            wp_insert_comment([
                'comment_post_ID' => $id,
                'comment_author' => $comment->author,
                'comment_date' => str_replace('T', ' ', $comment->time),
                'comment_content' => implode("\n\n", $comment->paragraphs),
            ]);
        }
    }
    return [$article->id, wp_make_link_relative(get_permalink($id))];
}

if (!is_blog_installed()) {
    set_up($site, $bench_locale, $bench_permalinks);
}
kses_remove_filters();  // as for an editor who is logged in
$paths = array_map('save', $site->things);
foreach ($site->removed as $number) {
    wp_trash_post(FIRST_ID + ID_STEP * $number);
}
echo "\n", json_encode($paths), "\n";
