"""Where the common content systems put an article's body."""

# These mean "the article", wherever they are found. Grouped by attribute, so that most elements fail at three tests.
ARTICLE_CONTAINERS = (
    "[id]:is([id^=vsb_content], #UCAP-CONTENT,"  # Boda, government
    " #zoom:not(:empty), #Zoom:not(:empty),"  # Hanweb; an empty one is a picture viewer's
    " #article_content, #js_content, #mp-editor),"  # Discuz, WeChat, Sohu
    " [class]:is(.v_news_content, .wp_articlecontent, td.t_f,"  # Boda, Sudy, Discuz
    " .TRS_Editor, .TRS_UEDITOR, .trs_editor_view),"
    " [itemprop=articleBody]"
)
