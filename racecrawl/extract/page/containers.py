"""Where the common content systems put an article's body."""

# These mean "the article", wherever they are found.
ARTICLE_CONTAINERS = ", ".join(
    (
        "[id^=vsb_content], .v_news_content",  # Boda
        ".wp_articlecontent",  # Sudy
        ".TRS_Editor, .TRS_UEDITOR, .trs_editor_view, #UCAP-CONTENT",  # TRS, government
        "#zoom:not(:empty), #Zoom:not(:empty)",  # Hanweb; an empty one is a picture viewer's
        "#article_content, td.t_f",  # Discuz
        "#js_content",  # WeChat
        "#mp-editor",  # Sohu
        "[itemprop=articleBody]",
    )
)
