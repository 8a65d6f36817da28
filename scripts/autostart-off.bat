@echo off
call "%~dp0..\start.bat" --autostart off
if "%errorlevel%"=="0" pause
